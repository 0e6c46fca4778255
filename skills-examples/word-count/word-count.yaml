apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: word-count
  namespace: skills-examples
spec:
  id: text:count:words:v1
  description: Counts the words of a text, and how many of them are different.
  knownLimits: [Text without spaces between its words counts as one word.]
  timeoutMs: 1000
  inputSchema:
    type: object
    required: [text]
    properties:
      text: {type: string, maxLength: 20000}
  outputSchema:
    type: object
    required: [words, unique]
    properties:
      words: {type: integer}
      unique: {type: integer}
  verificationHooks:
    - {name: consistent, expression: $.unique <= $.words}
  examples:
    - {name: hamlet, input: {text: to be or not to be}, output: {words: 6, unique: 4}}
  sandbox:
    source: |
      export default ({ text }) => {
        const words = text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*/gu) ?? [];
        const unique = new Set(words);
        return { words: words.length, unique: unique.size };
      };
