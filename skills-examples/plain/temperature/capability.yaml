name: to_fahrenheit
version: 1.10
description: Converts a temperature from Celsius to Fahrenheit.
metadata: {namespace: skills-examples}
known_limits: [The result is rounded to two places.]
input_schema:
  type: object
  required: [celsius]
  properties:
    celsius: {type: number, minimum: -273.15, maximum: 1000000}
output_schema:
  type: object
  required: [fahrenheit]
  properties:
    fahrenheit: {type: number}
timeout_ms: 1000
requires_context: false
cost_estimate: 0.001
verification_hooks:
  - name: above-absolute-zero
    expression: $.fahrenheit >= -459.67
examples:
  - name: body
    input: {celsius: 37}
    output: {fahrenheit: 98.6}
