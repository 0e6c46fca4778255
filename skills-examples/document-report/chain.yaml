apiVersion: skillgate.dev/v1alpha1
kind: SkillChain
metadata:
  name: document-report
  namespace: skills-examples
spec:
  id: docs:report:document:v1
  description: Reports on a Markdown or plain text document, with its keywords, reading grade and a summary.
  knownLimits: [Made for English prose.]
  inputSchema:
    type: object
    required: [document]
    properties:
      document: {type: string, maxLength: 20000}
  outputSchema:
    type: object
    required: [title, words, grade, keywords, summary]
    properties:
      title: {type: string}
      words: {type: integer}
      grade: {type: integer}
      keywords: {type: array, items: {type: string}}
      summary: {type: string}
  steps:
    - skill: docs:ingest:markdown:v1
      input: {document: "{{input.document}}"}
      outputAs: text
    # The next two need only the first, so they run in parallel.
    - skill: docs:extract:keywords:v1
      input: {sentences: "{{text.sentences}}"}
      outputAs: extracted
    - skill: docs:score:readability:v1
      input: {sentences: "{{text.sentences}}"}
      outputAs: score
    - skill: docs:summarise:sentences:v1
      input: {sentences: "{{text.sentences}}", keywords: "{{extracted.keywords}}"}
      outputAs: short
  output:
    title: "{{text.title}}"
    words: "{{score.words}}"
    grade: "{{score.grade}}"
    keywords: "{{extracted.keywords}}"
    summary: "{{short.summary}}"
  verificationHooks:
    - {name: no-longer-than-the-document, expression: $.summary.length <= input.document.length}
  examples:
    - name: bees
      input:
        document: |
          # Bees
          Bees dance to share where flowers grow. It may rain. Other bees follow the dance to the flowers.
      output:
        title: Bees
        words: 18
        grade: 2
        keywords: [bees, dance, flowers]
        summary: Bees dance to share where flowers grow. Other bees follow the dance to the flowers.
