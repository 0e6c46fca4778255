apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: fit-line
  namespace: skills-examples
  annotations:
    skillgate.dev/dev-command: skillgate run --exec -- python3 fit_line.py
spec:
  id: stats:fit:line:v1
  description: Fits a straight line to points by least squares.
  knownLimits: [One outlier can move the line a long way., Each call starts a Python process.]
  effects: none
  inputSchema:
    type: object
    required: [points]
    properties:
      points:
        type: array
        minItems: 2
        maxItems: 10000
        items:
          description: An x and a y.
          type: array
          minItems: 2
          maxItems: 2
          items: {type: number, minimum: -1000000000000, maximum: 1000000000000}
  outputSchema:
    type: object
    required: [slope, intercept, count]
    properties:
      slope: {type: number}
      intercept: {type: number}
      count: {type: integer}
  verificationHooks:
    - {name: used-every-point, expression: $.count == input.points.length}
  examples:
    - name: exact
      input: {points: [[0, 1], [1, 3], [2, 5]]}
      output: {slope: 2, intercept: 1, count: 3}
  container:
    image: skillgate-examples-python:0.1.0
