apiVersion: skillgate.dev/v1alpha1
kind: Skill
metadata:
  name: send-mail
  namespace: skills-examples
  annotations:
    skillgate.dev/dev-command: node server.js
spec:
  id: mail:send:message:v1
  description: Sends a plain text mail to one address.
  knownLimits: ["Sent means that the SMTP server accepted the mail, which may still bounce."]
  effects: write
  requiredPermissions: ["mail:send"]
  inputSchema:
    type: object
    required: [to, subject, text]
    properties:
      to: {type: string, format: email}
      subject: {type: string, minLength: 1, maxLength: 200}
      text: {type: string, maxLength: 100000}
      preview: {type: boolean, default: false, description: Composes the mail and sends nothing.}
  outputSchema:
    type: object
    required: [sent, messageId]
    properties:
      sent: {type: boolean}
      messageId: {type: string}
  verificationHooks:
    - {name: sent-unless-previewed, expression: $.sent != input.preview}
  # A skill with effects runs only the examples that are marked safe.
  examples:
    - name: preview
      safe: true
      input: {to: accounts@example.com, subject: Hello, text: A preview., preview: true}
  container:
    image: skillgate-examples:0.1.0
    command: [node, /skills/mail/server.js]
    envFrom:
      - secretRef: {name: smtp, optional: true} # SMTP_URL and MAIL_FROM
