import { listen, openStream, sendEvent, until } from './upstreams.ts';

const CAPABILITIES = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {} };

const BASICS = {
  initialize: () => ({ protocolVersion: '2025-11-25', capabilities: CAPABILITIES, serverInfo: { name: 'scripted' } }),
  'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: CAPABILITIES }),
  'tools/list': () => ({ tools: [{ name: 'run', inputSchema: { type: 'object' } }] }),
};

/**
 * An HTTP server of one era that answers as the test says. Each of `methods` takes the params and a way to send on the
 * request's stream, and gives the result or throws the error. Any other method gets an empty result.
 */
export async function scriptedServer(protocol: 'legacy' | 'modern', methods) {
  let standing;
  const { url, requests } = await listen(async ({ method, message }, response) => {
    if (method === 'GET') return (standing = openStream(response)).flushHeaders();
    if (message.id === undefined || !message.method) return response.writeHead(202).end();
    openStream(response);
    const send = (body) => sendEvent(response, body);
    const answer = methods[message.method] ?? BASICS[message.method] ?? (() => ({}));
    try {
      send({ id: message.id, result: await answer(message.params, send) });
    } catch (error) {
      send({ id: message.id, error });
    }
    response.end();
  });
  return {
    entry: { type: 'streamable-http', url, protocol },
    /** The params of each message of this method that has come. */
    received: (method) => requests.flatMap(({ message }) => (message.method === method ? [message.params] : [])),
    /** The responses to its own requests. */
    answers: () => requests.filter(({ message }) => message.id !== undefined && !message.method),
    async notify(method, params) {
      await until(() => standing);
      sendEvent(standing, { method, params });
    },
  };
}
