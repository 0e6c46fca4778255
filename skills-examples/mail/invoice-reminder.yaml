# This skill only decides. The gateway performs its action, with the caller's own rights.
apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: invoice-reminder
  namespace: skills-examples
spec:
  id: billing:remind:invoice:v1
  description: Mails a reminder if an invoice is overdue, and otherwise does nothing.
  knownLimits: [It does not remember earlier reminders; send an Idempotency-Key.]
  timeoutMs: 15000 # the deadline covers the action too
  actions:
    send_mail: mail:send:message:v1
  inputSchema:
    type: object
    required: [invoice, email, dueOn, today]
    properties:
      invoice: {type: string, pattern: "^[A-Za-z0-9-]{1,32}$"}
      email: {type: string, format: email}
      dueOn: {type: string, format: date}
      today: {type: string, format: date}
  outputSchema:
    type: object
    required: [action]
    properties:
      action: {enum: [send_mail, none]}
      to: {type: string}
      subject: {type: string}
      text: {type: string}
  verificationHooks:
    - name: only-the-customer
      expression: $.action == 'none' || $.to == input.email
  examples:
    - name: overdue
      input: {invoice: A-17, email: accounts@example.com, dueOn: "2026-02-20", today: "2026-03-02"}
      output:
        action: send_mail
        to: accounts@example.com
        subject: Invoice A-17 is overdue
        text: Invoice A-17 was due on 2026-02-20, 10 days ago.
    - name: due-today
      input: {invoice: A-18, email: accounts@example.com, dueOn: "2026-03-02", today: "2026-03-02"}
      output: {action: none}
  sandbox:
    source: |
      export default ({ invoice, email, dueOn, today }) => {
        const days = (Date.parse(today) - Date.parse(dueOn)) / 86_400_000;
        if (days <= 0) return { action: 'none' };
        const text = `Invoice ${invoice} was due on ${dueOn}, ${days} ${days === 1 ? 'day' : 'days'} ago.`;
        return { action: 'send_mail', to: email, subject: `Invoice ${invoice} is overdue`, text };
      };
