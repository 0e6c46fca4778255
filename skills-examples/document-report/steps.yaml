apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: document-ingest
  namespace: skills-examples
spec:
  id: docs:ingest:markdown:v1
  description: Takes in Markdown or plain text, and gives its title and its sentences.
  knownLimits: ["An abbreviation such as Dr. ends a sentence."]
  timeoutMs: 1000
  inputSchema:
    type: object
    required: [document]
    properties:
      document: {type: string, maxLength: 20000}
  outputSchema:
    type: object
    required: [title, sentences]
    properties:
      title: {type: string}
      sentences: {type: array, maxItems: 10000, items: {type: string}}
  verificationHooks:
    - {name: titled, expression: $.title.length > 0}
  examples:
    - name: note
      input: {document: "# Bees\nBees **dance**. See [the hive](hive.md)!"}
      output: {title: Bees, sentences: [Bees dance., See the hive!]}
  sandbox:
    source: |
      export default ({ document }) => {
        const title = /^#+ +(\S.*)/m.exec(document)?.[1].trim() ?? 'Untitled';
        const text = document.replace(/^#.*/gm, '').replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1').replace(/[*`]/g, '');
        const sentences = text.replace(/\s+/g, ' ').split(/(?<=[.!?]) /).map((sentence) => sentence.trim());
        return { title, sentences: sentences.filter(Boolean) };
      };
---
apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: document-keywords
  namespace: skills-examples
spec:
  id: docs:extract:keywords:v1
  description: Extracts the most frequent words of some sentences, leaving out short and common ones.
  knownLimits: [Its list of common words is English., Singular and plural are different words.]
  timeoutMs: 1000
  inputSchema:
    type: object
    required: [sentences]
    properties:
      sentences: {type: array, maxItems: 10000, items: {type: string}}
      limit: {type: integer, minimum: 1, maximum: 20, default: 3}
  outputSchema:
    type: object
    required: [keywords]
    properties:
      keywords: {type: array, items: {type: string}}
  verificationHooks:
    - {name: within-limit, expression: $.keywords.length <= input.limit}
  examples:
    - name: bees
      input: {sentences: [Bees dance., Other bees watch the dance., Bees fly.], limit: 2}
      output: {keywords: [bees, dance]}
  sandbox:
    source: |
      const COMMON = new Set('also been each from have into more other some than that their them then there they this were what when which will with'.split(' '));

      export default ({ sentences, limit }) => {
        const counts = new Map();
        for (const word of sentences.join(' ').toLowerCase().match(/\p{L}{4,}/gu) ?? []) {
          if (!COMMON.has(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
        }
        const ranked = [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
        return { keywords: ranked.slice(0, limit).map(([word]) => word) };
      };
---
apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: document-readability
  namespace: skills-examples
spec:
  id: docs:score:readability:v1
  description: Scores sentences by the Automated Readability Index, which is roughly a US school grade.
  knownLimits: [The index was made for English., Scores are kept between 1 and 14.]
  timeoutMs: 1000
  inputSchema:
    type: object
    required: [sentences]
    properties:
      sentences: {type: array, maxItems: 10000, items: {type: string}}
  outputSchema:
    type: object
    required: [grade, words]
    properties:
      grade: {type: integer}
      words: {type: integer}
  verificationHooks:
    - {name: on-the-scale, expression: $.grade >= 1 && $.grade <= 14}
  examples:
    - name: pangram
      input: {sentences: [The quick brown fox jumps over the lazy dog.]}
      output: {grade: 2, words: 9}
  sandbox:
    source: |
      export default ({ sentences }: { sentences: string[] }) => {
        const words = sentences.join(' ').match(/[\p{L}\p{N}]+/gu);
        if (!words) throw Object.assign(new Error('There are no words to score.'), { name: 'InputError' });
        const index = (4.71 * words.join('').length) / words.length + (0.5 * words.length) / sentences.length - 21.43;
        return { grade: Math.min(14, Math.max(1, Math.ceil(index))), words: words.length };
      };
---
apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: document-summary
  namespace: skills-examples
spec:
  id: docs:summarise:sentences:v1
  description: Summarises sentences by keeping the two that hold the most keywords, in their order.
  knownLimits: [It picks sentences and rewrites nothing.]
  timeoutMs: 1000
  inputSchema:
    type: object
    required: [sentences, keywords]
    properties:
      sentences: {type: array, maxItems: 10000, items: {type: string}}
      keywords: {type: array, maxItems: 20, items: {type: string}}
  outputSchema:
    type: object
    required: [summary]
    properties:
      summary: {type: string}
  verificationHooks:
    - {name: says-something, expression: $.summary.length > 0 || input.sentences.length == 0}
  examples:
    - name: bees
      input: {sentences: [Bees fly., It rained., Bees dance.], keywords: [bees, dance]}
      output: {summary: Bees fly. Bees dance.}
  sandbox:
    source: |
      export default ({ sentences, keywords }) => {
        const scored = sentences.map((text, place) => {
          const lower = text.toLowerCase();
          return { text, place, score: keywords.filter((word) => lower.includes(word)).length };
        });
        const best = scored.sort((a, b) => b.score - a.score || a.place - b.place).slice(0, 2);
        return { summary: best.sort((a, b) => a.place - b.place).map(({ text }) => text).join(' ') };
      };
