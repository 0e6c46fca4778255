import { createTransport } from 'nodemailer';
import { Refusal, serve } from '../serve.js';

const { SMTP_URL, MAIL_FROM } = process.env;
const composer = createTransport({ jsonTransport: true });
const smtp = SMTP_URL && MAIL_FROM ? createTransport(SMTP_URL) : undefined;

serve(async ({ to, subject, text, preview }) => {
  const transport = preview ? composer : smtp;
  if (!transport) throw new Refusal(503, 'SMTP_URL and MAIL_FROM are not set: see skills-examples/README.md.');
  try {
    const { messageId } = await transport.sendMail({ from: MAIL_FROM, to: { address: to }, subject, text });
    return { sent: !preview, messageId };
  } catch (error) {
    if (error.command === 'RCPT TO' && error.responseCode >= 500) {
      throw new Refusal(422, `The mail server refused the address ${to}.`);
    }
    throw error;
  }
});
