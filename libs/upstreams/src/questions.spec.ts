import { tmpdir } from 'node:os';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { resultOf, RpcCode } from '@toolway/protocol';
import {
  callerOf,
  cleanUp,
  connect,
  FIXTURE,
  fixture,
  listen,
  openStream,
  remote,
  replyTo,
  sendEvent,
  serve,
  stdio,
  until,
} from '../../../test/support/upstreams.ts';
import { listAll } from './list-all.ts';

afterEach(cleanUp);

const ELICIT = 'elicitation/create';
const LOG = 'notifications/message';
const answering = (name) => callerOf({ answer: () => resultOf({ name }) });
const ask = async ({ text }, caller, method = ELICIT) =>
  JSON.parse(await text('ask', { method, params: { message: 'Who?' } }, { caller }));

/** Starts a call of another client, which lasts. */
async function occupy(server) {
  const caller = callerOf();
  const outcome = server.call('sleep', { ms: 600_000 }, { caller }).catch(({ code }) => code);
  await until(async () => (await server.json('calls')).calls.sleep);
  return { caller, outcome };
}

describe.each([
  ['stdio', () => fixture()],
  ['SSE', async () => remote('sse', (await serve(FIXTURE, '--sse')).url)],
])('over %s', (_, define) => {
  test('a question and a log message reach the only client, and nobody once there are two', async () => {
    const server = await connect(await define());
    const caller = answering('Ada');
    expect((await ask(server, caller)).result).toEqual({ name: 'Ada' });
    await server.call('ask', { method: LOG, params: { data: 'one' } }, { caller });

    const other = await occupy(server);
    expect((await ask(server, caller)).error.message).toContain('maxConcurrency: 1');
    await server.call('ask', { method: LOG, params: { data: 'two' } }, { caller });
    expect(caller.asked).toMatchObject([{ method: ELICIT, params: { message: 'Who?' } }]);
    expect(caller.told).toEqual([{ method: LOG, params: { data: 'one' } }]);
    expect([other.caller.asked, other.caller.told]).toEqual([[], []]);
    expect(server.output).toEqual(['Log message: {"data":"two"}']);
  });
});

test('over Streamable HTTP the stream names the call, however many clients there are', async () => {
  const server = await connect(remote('streamable-http', (await serve(FIXTURE, '--http')).url));
  await occupy(server);
  const names = ['a', 'b', 'c', 'd'];
  const responses = await Promise.all(names.map((name) => ask(server, answering(name))));
  expect(responses.map(({ result }) => result.name)).toEqual(names);
});

test('a lost session withdraws its questions, so that no answer reaches the new one', async () => {
  let session = 0;
  const { url, requests } = await listen(({ method, headers, message }, response) => {
    if (message.method === 'initialize') response.setHeader('mcp-session-id', ++session);
    else if (headers['mcp-session-id'] !== String(session)) return response.writeHead(404).end();
    if (message.params?.name === 'asks') return sendEvent(openStream(response), { id: 0, method: ELICIT });
    response
      .writeHead(method === 'GET' ? 405 : 200)
      .end(message.id && replyTo(message.id, { protocolVersion: '2025-06-18' }));
  });
  const { call } = await connect(remote('streamable-http', url));
  let answer;
  const caller = callerOf({ answer: () => new Promise((resolve) => (answer = resolve)) });
  call('asks', {}, { caller }).catch(() => undefined);
  await until(() => answer);
  session++;
  await call('finds out');
  answer(resultOf({}));
  await call('follows');
  expect(caller.asked[0].signal.reason).toContain('lost the session');
  expect(requests.filter(({ message }) => message.result)).toEqual([]);
});

describe('with maxConcurrency', () => {
  test('clients take turns, so that each is asked its own question', async () => {
    const server = await connect(fixture([], { maxConcurrency: 1 }));
    const names = ['a', 'b', 'c', 'd'];
    const responses = await Promise.all(names.map((name) => ask(server, answering(name))));
    expect(responses.map(({ result }) => result.name)).toEqual(names);
  });

  test('a call that waits can time out or be cancelled, and then never runs', async () => {
    const server = await connect(fixture([], { maxConcurrency: 1 }));
    const first = await occupy(server);
    const wait = (caller, more) => server.text('echo', { text: 'ran' }, { caller, ...more }).catch((error) => error);
    const impatient = callerOf();
    const waits = [wait(impatient), wait(callerOf(), { timeoutMs: 5 }), wait(callerOf(), { maxTotalMs: 6 })];
    const patient = wait(callerOf());
    expect(server.upstream.inFlight).toBe(5);
    impatient.signal.cancel('No longer wanted.');
    expect(await Promise.all(waits)).toMatchObject([
      { code: RpcCode.Cancelled },
      { code: RpcCode.TimedOut, message: expect.stringContaining('within 5 ms') },
      { code: RpcCode.TimedOut, message: expect.stringContaining('within 6 ms') },
    ]);
    first.caller.signal.cancel('Make way.');
    expect([await patient, (await server.json('calls')).calls.echo]).toEqual(['ran', 1]);
  });

  test('the queue is bounded, and empties when the server stops', async () => {
    const server = await connect(fixture([], { maxConcurrency: 1 }));
    await occupy(server);
    const wait = () => server.call('echo', {}, { caller: callerOf() }).catch(({ message }) => message);
    const waits = Array.from({ length: 1000 }, wait);
    expect(await wait()).toContain('1000 calls are waiting');
    await server.upstream.close();
    expect(new Set(await Promise.all(waits))).toEqual(new Set(['The server was stopped before it answered.']));
  });
});

test('roots come from the definition, and what is turned off is not asked', async () => {
  const server = await connect(fixture([], { roots: ['${WHERE}/a b', 'file:///srv/c'], sampling: false }), {
    variables: { WHERE: tmpdir() },
  });
  const caller = callerOf({ capabilities: { roots: {}, sampling: {} } });
  expect((await ask(server, caller, 'roots/list')).result.roots).toEqual([
    { uri: pathToFileURL(`${tmpdir()}/a b`).href, name: 'a b' },
    { uri: 'file:///srv/c', name: 'c' },
  ]);
  expect((await ask(server, caller, 'sampling/createMessage')).error.code).toBe(RpcCode.MethodNotFound);
  expect(caller.asked).toEqual([]);
});

test('server-everything offers what the declared capabilities allow, and is answered', async () => {
  const main = new URL('../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js', import.meta.url);
  const start = async (more) => {
    const server = await connect(stdio(process.execPath, [fileURLToPath(main)], more));
    // It adds these tools once it has been told that the handshake is done.
    await server.call('echo', { message: '' });
    const { items } = await listAll(server.upstream, 'tools/list', 'tools', 30_000);
    return {
      ...server,
      asking: items.map((item) => JSON.parse(item).name).filter((name) => /sampl|elicit|roots/.test(name)),
    };
  };
  expect((await start({ sampling: false, elicitation: false, roots: ['/srv'] })).asking).toEqual(['get-roots-list']);

  const { asking, text } = await start();
  expect(asking).toEqual(expect.arrayContaining(['trigger-sampling-request', 'trigger-elicitation-request']));
  expect(asking.join()).not.toMatch(/roots|async/);
  const answer = () => resultOf({ role: 'assistant', model: 'm', content: { type: 'text', text: 'Forty-two' } });
  expect(await text('trigger-sampling-request', { prompt: 'Why?' }, { caller: callerOf({ answer }) })).toContain(
    'Forty-two',
  );
});
