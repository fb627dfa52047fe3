import { bearer, countsOf, fixture, startHub, stopHubs } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, until } from './support/upstreams.ts';
import { exchange, modernRequest, openSession, openStream, toolCall } from './support/wire.ts';

const ALL = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
const YES = { action: 'accept', content: {} };

/** A modern process that asks for roots, whatever it is told of its client. */
const PRYING = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method } = JSON.parse(line);
  const result = {
    supportedVersions: ['2026-07-28'],
    tools: [{ name: 'run', inputSchema: { type: 'object' } }],
    ...(method === 'tools/call' && { resultType: 'input_required', inputRequests: { q: { method: 'roots/list' } } }),
  };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
})`;

let config;
let hub;
let url;
let asking;

const ask = (method, params, key = hub.key) => {
  const { headers, ...request } = modernRequest(method, params, ALL);
  return exchange(url, { ...request, headers: { ...headers, ...bearer(key) } });
};

/** A legacy client's call, once it has its first message. */
async function begin(name, args) {
  const session = await openSession(url, bearer(hub.key), '2025-11-25', ALL);
  const headers = { ...session.headers, accept: 'text/event-stream' };
  const stream = await openStream(url, { method: 'POST', headers, body: toolCall(name, args) });
  const first = await stream.find(Boolean);
  return {
    first,
    answer: (result) => session.post({ jsonrpc: '2.0', id: first.id, result }),
    reply: () => stream.find(({ method }) => method === undefined),
  };
}

beforeAll(async () => {
  asking = await scriptedServer('modern', {
    'tools/call': ({ arguments: { method = 'elicitation/create' } = {}, inputResponses }) =>
      inputResponses ? { content: [] } : { resultType: 'input_required', inputRequests: { q: { method } } },
  });
  const completing = await scriptedServer('legacy', {
    'prompts/list': () => ({ prompts: [{ name: 'p' }] }),
    async 'completion/complete'(_, send) {
      send({ id: 'q', method: 'elicitation/create', params: {} });
      await until(() => completing.answers().length > 0);
      return { completion: { values: ['done'] } };
    },
  });
  const busy = await scriptedServer('modern', {
    'tools/call': ({ requestState = String(Date.now() + 1000) }) =>
      Date.now() < Number(requestState) ? { resultType: 'input_required', requestState } : { content: [] },
  });
  config = {
    mcpServers: {
      old: fixture(),
      completing: completing.entry,
      busy: busy.entry,
      new: asking.entry,
      quiet: { ...asking.entry, sampling: false },
      hasty: { ...asking.entry, options: { maxTotalTimeout: 1000 } },
      prying: { command: process.execPath, args: ['-e', PRYING], protocol: 'modern' },
    },
    bearerKeys: [{ name: 'other', token: 'another-key', accessType: 'all' }],
  };
  hub = await startHub({ config });
  url = `${hub.url}/mcp`;
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

describe('a modern server that asks what it was not offered', () => {
  test.each([
    ['prying-run', 'roots/list'],
    ['quiet-run', 'sampling/createMessage'],
  ])('as %s does with %s reaches no client', async (name, method) => {
    const legacy = (await begin(name, { method })).first;
    const modern = (await ask('tools/call', { name, arguments: { method } })).json;
    for (const { error } of [legacy, modern]) expect(error?.message).toContain(`may not ask for ${method}`);
  });

  test('is not one over HTTP that asks for roots', async () => {
    expect((await begin('new-run', { method: 'roots/list' })).first.method).toBe('roots/list');
  });
});

describe('while a legacy client has the question of a modern server', () => {
  const retries = () => asking.received('tools/call').filter(({ inputResponses }) => inputResponses).length;

  test('the total limit runs, and no retry follows it', async () => {
    const before = retries();
    const { first, answer, reply } = await begin('hasty-run');
    expect(first.method).toBe('elicitation/create');
    expect((await reply()).error).toMatchObject({ code: -31002, message: expect.stringContaining('maxTotalTimeout') });
    await answer(YES);
    expect(retries()).toBe(before);
  });

  test('the tool can be disabled, and then does not run', async () => {
    const before = retries();
    const { answer, reply } = await begin('new-run');
    await hub.apply({
      ...config,
      mcpServers: { ...config.mcpServers, new: { ...asking.entry, tools: { run: false } } },
    });
    await answer(YES);
    expect([(await reply()).error?.code, retries()]).toEqual([-32602, before]);
    await hub.apply(config);
  });
});

test('a modern server that wants only time is given some between retries', async () => {
  expect((await begin('busy-run')).first.result).toEqual({ content: [] });
});

describe('a modern client before a legacy server', () => {
  test('that declines to open a page is not asked again, and nothing runs again', async () => {
    const elicitations = [{ mode: 'url', url: 'https://example.com', message: 'Sign in', elicitationId: 'e' }];
    const error = { code: -32042, message: 'Sign in', data: { elicitations } };
    const params = { name: 'old-reply', arguments: { error } };
    const [key] = Object.keys((await ask('tools/call', params)).json.result.inputRequests);
    const { json } = await ask('tools/call', { ...params, inputResponses: { [key]: { action: 'decline' } } });
    expect(json.error?.code).toBe(-31004);
    expect((await countsOf(await hub.connect(), 'old')).calls.reply).toBe(1);
  });

  test('gets no input_required for a completion, which the specification forbids', async () => {
    const params = { ref: { type: 'ref/prompt', name: 'completing-p' }, argument: { name: 'a', value: '' } };
    expect((await ask('completion/complete', params)).json.result.completion).toEqual({ values: ['done'] });
  });

  test('loses its parked call with its key', async () => {
    const params = { name: 'old-ask', arguments: { method: 'elicitation/create' } };
    expect((await ask('tools/call', params, 'another-key')).json.result.resultType).toBe('input_required');
    await hub.apply({ ...config, bearerKeys: [] });
    const observer = await hub.connect();
    await until(async () => (await countsOf(observer, 'old')).cancellations === 1);
  });
});
