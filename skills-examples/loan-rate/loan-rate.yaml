apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: loan-rate
  namespace: skills-examples
  annotations:
    skillgate.dev/dev-command: node server.js
spec:
  id: finance:calculate:apr:v1
  displayName: Loan rate
  description: Finds the nominal annual interest rate of a loan from its principal, term and fixed monthly payment.
  knownLimits:
    - Payments are equal and fall at the end of each month.
    - Fees count only if you subtract them from the principal.
    - A rate above 100% is withheld, since it usually means that amounts were not in cents.
  effects: none
  timeoutMs: 2000
  inputSchema:
    type: object
    required: [principalCents, termMonths, paymentCents]
    properties:
      principalCents: {type: integer, minimum: 1, maximum: 1000000000000, description: "The amount borrowed, in cents."}
      termMonths: {type: integer, minimum: 1, maximum: 600}
      paymentCents: {type: integer, minimum: 1, maximum: 1000000000000, description: "The monthly payment, in cents."}
  outputSchema:
    type: object
    required: [annualRate, totalInterestCents]
    properties:
      annualRate: {type: number, description: "Twelve times the monthly rate, to four places: 0.08 is 8%."}
      totalInterestCents: {type: integer, minimum: 0}
  verificationHooks:
    - name: plausible-rate
      expression: $.annualRate >= 0 && $.annualRate <= 1
      errorMessage: The rate is above 100% a year. Check that both amounts are in cents.
  examples:
    - name: car-loan
      input: {principalCents: 1000000, termMonths: 36, paymentCents: 31336}
      output: {annualRate: 0.08, totalInterestCents: 128096}
    - name: interest-free
      input: {principalCents: 120000, termMonths: 12, paymentCents: 10000}
      output: {annualRate: 0, totalInterestCents: 0}
  container:
    image: skillgate-examples:0.1.0
    command: [node, /skills/loan-rate/server.js]
