import { jest } from '@jest/globals';
import fc from 'fast-check';
import { CancelSignal } from './caller.ts';
import { resultOf } from './messages.ts';
import { Peer } from './peer.ts';
import { RpcCode } from './rpc-error.ts';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const LOG = 'notifications/message';
const COMPLETE = 'notifications/elicitation/complete';

function converse() {
  const [sent, unowned, asked, told] = [[], [], [], []];
  const peer = new Peer({
    send: (text) => sent.push(JSON.parse(text)),
    onRequest: () => 'ask-client',
    onNotification: ({ method }) => unowned.push(method),
    onNoise: () => undefined,
  });
  const receive = (message, origin) => peer.receive(JSON.stringify({ jsonrpc: '2.0', ...message }), origin);
  const identities = new Map();
  const identityOf = (client) => identities.get(client) ?? identities.set(client, {}).get(client);

  /** A call of a client, which any value may stand for; or a request of the hub's own. */
  function call(client, options = {}, method = 'tools/call') {
    const caller = client && {
      client: identityOf(client),
      signal: new CancelSignal(),
      notify: (method, params) => told.push({ client, method, ...JSON.parse(params) }),
      ask: (_, params, signal) =>
        new Promise((answer) => asked.push({ client, signal, answer, ...JSON.parse(params) })),
    };
    const id = peer.nextId;
    const outcome = peer.request(method, '{}', { timeoutMs: 60_000, caller, ...options }).then(
      ({ kind }) => kind,
      ({ message }) => message,
    );
    return {
      id,
      client,
      outcome,
      cancel: () => caller.signal.cancel('Gone.'),
      reply: () => receive({ id, result: {} }),
    };
  }
  const ask = (id, params = {}, origin) => receive({ id, method: 'elicitation/create', params }, origin);
  const responses = () => sent.filter(({ method }) => !method);
  return { peer, call, receive, ask, responses, unowned, asked, told };
}

test('in any order of events, what a running or cancelled call says reaches its own client or none', () => {
  const events = fc.tuple(fc.constantFrom('start', 'reply', 'cancel', 'ask', 'log'), fc.nat(5), fc.boolean());
  let delivered = 0;
  fc.assert(
    fc.property(fc.array(events, { maxLength: 40, size: 'max' }), (script) => {
      const { peer, call, receive, ask, asked, told, unowned, responses } = converse();
      const running = [];
      const count = { ask: 0, log: 0 };
      for (const [step, [event, index, hasStream]] of script.entries()) {
        const one = running[index % running.length];
        const origin = hasStream ? one?.id : undefined;
        if (event === 'start' || !one) running.push(call(['a', 'b', 'a', 'c', 'a', undefined][index]));
        else if (event === 'reply') running.splice(running.indexOf(one), 1)[0].reply();
        else if (event === 'cancel') {
          if (one.client) one.cancel();
        } else {
          count[event]++;
          if (event === 'ask') ask(step, { from: one.client }, origin);
          else receive({ method: LOG, params: { from: one.client } }, origin);
        }
      }
      for (const { client, from } of [...asked, ...told]) expect(client).toBe(from);
      expect(told.length + unowned.length).toBe(count.log);
      expect(asked.filter(({ signal }) => !signal.reason).length + responses().length).toBe(count.ask);
      delivered += asked.length + told.length;
      peer.close(new Error('Done.'));
      expect([asked.filter(({ signal }) => !signal.reason), jest.getTimerCount()]).toEqual([[], 0]);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(delivered).toBeGreaterThan(300);
});

describe("another client's call", () => {
  test.each([
    ['that was cancelled counts for ten seconds', (other) => other.cancel(), 10_000],
    ['that was answered beside this one counts for a second', (other) => other.reply(), 1000],
  ])('%s', (_, end, ms) => {
    const { call, ask, asked, responses } = converse();
    const other = call('b');
    call('a');
    end(other);
    call('a').reply();
    jest.advanceTimersByTime(ms - 1);
    ask(1);
    jest.advanceTimersByTime(1);
    ask(2);
    expect(responses()).toMatchObject([
      { id: 1, error: { message: expect.stringMatching(/reached no client.*isolation: "session"/) } },
    ]);
    expect(asked).toMatchObject([{ client: 'a' }]);
  });

  test('does not count if it was answered before this one began, even after a cancellation', () => {
    const { call, ask, asked } = converse();
    const [answered, cancelled] = [call('b'), call('c')];
    cancelled.cancel();
    answered.reply();
    cancelled.reply();
    call('a');
    ask(1);
    expect(asked).toMatchObject([{ client: 'a' }]);
  });

  test('still counts when more were cancelled than are remembered', () => {
    const { call, ask, asked } = converse();
    call('b').cancel();
    for (let count = 0; count < 1000; count++) call('a').cancel();
    call('a');
    ask(1);
    expect(asked).toEqual([]);
  });
});

test.each([
  ['tools/list', 1],
  ['resources/subscribe', 0],
])("beside the hub's own %s, a call is given %i of the log", (method, count) => {
  const { call, receive, told } = converse();
  call(undefined, {}, method);
  call('a');
  receive({ method: LOG });
  expect(told).toHaveLength(count);
});

test("what comes late on a call's own stream goes to no other call", () => {
  const { call, receive, ask, asked, told } = converse();
  const ended = call('b');
  ended.reply();
  call('a');
  ask(1, {}, ended.id);
  receive({ method: LOG }, ended.id);
  expect([asked, told]).toEqual([[], []]);
});

test('a question that the server cancels is withdrawn, and gets no answer', async () => {
  const { call, receive, ask, asked, responses } = converse();
  const calls = [call('a'), call('b')];
  for (const { id } of calls) ask(0, {}, id);
  receive({ method: 'notifications/cancelled', params: { requestId: 0 } }, calls[1].id);
  for (const { client, answer } of asked) answer(resultOf({ client }));
  await jest.advanceTimersByTimeAsync(0);
  expect(asked.map(({ signal }) => signal.reason)).toEqual([undefined, 'The server withdrew its question.']);
  expect(responses()).toMatchObject([{ id: 0, result: { client: 'a' } }]);
});

test('a question lasts until the last call that may have caused it ends', () => {
  const { call, ask, asked, responses } = converse();
  const calls = [call('a'), call('a')];
  ask(1);
  calls[1].reply();
  expect([asked[0].signal.reason, responses()]).toEqual([undefined, []]);
  calls[0].cancel();
  expect([asked[0].signal.reason, responses()]).toMatchObject([expect.stringContaining('ended'), [{ error: {} }]]);
});

test('open questions are bounded for a call and for the server', () => {
  const { call, ask, asked, responses } = converse();
  for (let client = 1; client <= 11; client++) {
    const { id } = call(client);
    for (let count = 0; count < 101; count++) ask(`${id}-${count}`, {}, id);
    expect(asked).toHaveLength(Math.min(client, 10) * 100);
  }
  expect(responses()).toHaveLength(111);
});

test('the end of a URL elicitation is told once, to the client that was sent there', () => {
  const { call, receive, ask, told } = converse();
  const first = call('a');
  ask(1, { elicitationId: 'by question' });
  first.reply();
  const data = { elicitations: [{ elicitationId: 'by error' }] };
  receive({ id: call('b').id, error: { code: RpcCode.UrlElicitationRequired, data } });
  call('c');
  for (const elicitationId of ['by error', 'unknown', 'by question', 'by error']) {
    receive({ method: COMPLETE, params: { elicitationId } });
  }
  expect(told.map(({ client, elicitationId }) => [client, elicitationId])).toEqual([
    ['b', 'by error'],
    ['a', 'by question'],
  ]);
});

describe('the time limits', () => {
  const limits = { timeoutMs: 100, describeTimeout: (limit) => limit, progress: { token: '1', meta: '{}' } };

  test.each([
    [{ resetTimeoutOnProgress: false }, 100, 'timeout'],
    [{ resetTimeoutOnProgress: true }, 280, 'timeout'],
    [{ resetTimeoutOnProgress: true, maxTotalMs: 250 }, 250, 'total'],
  ])('%j end a call with progress at 90 and 180 ms after %i ms', async (options, ms, limit) => {
    const { peer, call, receive } = converse();
    const { id, outcome } = call('a', { ...limits, ...options });
    let now = 0;
    while (peer.awaits(id)) {
      jest.advanceTimersByTime(1);
      if ([90, 180].includes(++now)) receive({ method: 'notifications/progress', params: { progressToken: id } });
    }
    expect([now, await outcome, jest.getTimerCount()]).toEqual([ms, limit, 0]);
  });

  test('wait for the answer to a question, except for the total one', async () => {
    const { peer, call, ask, asked } = converse();
    const [answered, unanswered] = [call('a', limits), call('b', { ...limits, maxTotalMs: 500 })];
    for (const { id } of [answered, unanswered]) ask(id, {}, id);
    await jest.advanceTimersByTimeAsync(1000);
    asked[0].answer(resultOf({}));
    await jest.advanceTimersByTimeAsync(99);
    expect(peer.awaits(answered.id)).toBe(true);
    jest.advanceTimersByTime(1);
    expect([await answered.outcome, await unanswered.outcome]).toEqual(['timeout', 'total']);
  });
});
