import { startSkills } from '../support/skill-server.ts';

/** Speaks OpenAI's chat completions. `advise` gives the message's content, as text or as a value to send as JSON. */
export async function modelServer(advise) {
  const server = await startSkills({
    v1: (_, { request, response }) => {
      if (request.url !== '/v1/chat/completions') return void response.writeHead(404).end();
      const advice = advise();
      const content = typeof advice === 'string' ? advice : JSON.stringify(advice);
      return { object: 'chat.completion', choices: [{ index: 0, message: { role: 'assistant', content } }] };
    },
  });
  return { url: `${server.origin}/v1`, requests: server.calls.v1, close: () => server.close() };
}
