skill_id: text:make:slug:v1
name: Slug
description: Turns a title into the last part of a URL.
metadata: {namespace: skills-examples}
known_limits: [Letters outside the Latin alphabet are dropped.]
input_schema:
  type: object
  required: [title]
  properties:
    title: {type: string, maxLength: 500}
output_schema:
  type: object
  required: [slug]
  properties:
    slug: {type: string, pattern: "^[a-z0-9-]*$"}
execution_timeout_ms: 500
verification_hooks:
  - name: not-empty
    type: jsonpath
    expression: $.slug.length > 0
    error_message: The title has no Latin letter or digit.
examples:
  - name: accents
    input: {title: "Crème Brûlée, in 5 steps!"}
    output: {slug: creme-brulee-in-5-steps}
