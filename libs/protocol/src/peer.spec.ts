import { jest } from '@jest/globals';
import fc from 'fast-check';
import { CancelSignal } from './caller.ts';
import { notificationText, resultOf } from './messages.ts';
import { Peer } from './peer.ts';
import { RpcCode } from './rpc-error.ts';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

function converse() {
  const seen = { sent: [], noise: [], notifications: [], abandoned: [] };
  const peer = new Peer({
    send: (text) => seen.sent.push(text),
    onRequest: ({ method }) => resultOf({ method }),
    onNotification: ({ method }) => seen.notifications.push(method),
    onNoise: (text) => seen.noise.push(text),
    onAbandon: (id) => seen.abandoned.push(id),
  });
  function call(options = {}, method = 'tools/call') {
    const progress = [];
    const caller = { signal: new CancelSignal(), notify: (_, params) => progress.push(params) };
    const outcome = peer.request(method, '{"n":9007199254740993}', { timeoutMs: 1000, caller, ...options }).then(
      ({ text }) => text,
      ({ code }) => code,
    );
    return { id: JSON.parse(seen.sent.at(-1)).id, signal: caller.signal, progress, outcome };
  }
  const cancelled = () =>
    seen.sent
      .map((text) => JSON.parse(text))
      .flatMap(({ method, params }) => (method === 'notifications/cancelled' ? params.requestId : []));
  return { peer, call, cancelled, ...seen };
}

const reply = (id, result = '{}') => `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
const progressOf = (token, step = 0) =>
  notificationText('notifications/progress', `{"progressToken":${token},"progress":${step}}`);

test('in any order of events, each call ends by its first, and only abandoned ones are cancelled', async () => {
  const events = fc.array(fc.tuple(fc.constantFrom('reply', 'cancel', 'progress', 'wait'), fc.nat(3)), {
    maxLength: 30,
    size: 'max',
  });
  const limits = fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 4, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(limits, events, async (timeouts, script) => {
      const { peer, call, cancelled, abandoned } = converse();
      const progress = { token: '"same"', meta: '{"progressToken":"same"}' };
      const calls = timeouts.map((timeoutMs) => ({ ...call({ timeoutMs, progress }), timeoutMs, steps: [] }));
      let now = 0;
      const wait = (ms) => {
        jest.advanceTimersByTime(ms);
        now += ms;
        for (const one of calls) if (one.timeoutMs <= now) one.expected ??= RpcCode.TimedOut;
      };
      for (const [step, [event, index]] of script.entries()) {
        const one = calls[index];
        if (event === 'wait') {
          wait(1);
        } else if (event === 'reply') {
          peer.receive(reply(one.id, `{"step":${step}}`));
          one.expected ??= `{"step":${step}}`;
        } else if (event === 'cancel') {
          one.signal.cancel('No longer wanted.');
          one.expected ??= RpcCode.Cancelled;
        } else {
          peer.receive(progressOf(one.id, step));
          if (!one.expected) one.steps.push(`{"progressToken":"same","progress":${step}}`);
        }
        const waiting = calls.filter(({ expected }) => !expected).length;
        expect([peer.inFlight, jest.getTimerCount()]).toEqual([waiting, waiting]);
      }
      wait(6);

      for (const one of calls) expect([await one.outcome, one.progress]).toEqual([one.expected, one.steps]);
      const givenUp = calls.filter(({ expected }) => typeof expected === 'number').map(({ id }) => id);
      expect([cancelled().sort(), abandoned.sort()]).toEqual([givenUp, givenUp]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each(['7', '"7"', '9007199254740993', '""'])('progress token %s is replaced, and restored as written', (token) => {
  const { peer, call, sent } = converse();
  const { id, progress } = call({ progress: { token, meta: `{"trace":1.0,"progressToken":${token}}` } });
  expect(sent[0]).toContain(`"params":{"n":9007199254740993,"_meta":{"trace":1.0,"progressToken":${id}}}`);
  peer.receive(progressOf(id));
  peer.receive(progressOf(`"${id}"`));
  expect(progress).toEqual(Array(2).fill(`{"progressToken":${token},"progress":0}`));
});

test.each(['true', '[1]', 'null', '{"toString":0,"valueOf":0}', '2'])('progress for token %s is dropped', (token) => {
  const { peer, call } = converse();
  const calls = [call({ progress: { token: '1', meta: '{}' } }), call()];
  peer.receive(progressOf(token));
  expect(calls.flatMap(({ progress }) => progress)).toEqual([]);
});

test('a timeout names its limit to the caller and to the server', async () => {
  const { peer, sent } = converse();
  const outcome = peer.request('tools/call', '{}', { timeoutMs: 50 });
  jest.advanceTimersByTime(50);
  await expect(outcome).rejects.toThrow('No answer to tools/call within 50 ms.');
  expect(JSON.parse(sent[1]).params).toEqual({ requestId: 1, reason: 'No answer to tools/call within 50 ms.' });
});

test('initialize times out without a cancellation', async () => {
  const { call, cancelled } = converse();
  const { outcome } = call({}, 'initialize');
  jest.advanceTimersByTime(1000);
  expect([await outcome, cancelled()]).toEqual([RpcCode.TimedOut, []]);
});

test('a call that is already cancelled is not sent', async () => {
  const { peer, sent } = converse();
  const signal = new CancelSignal();
  signal.cancel('Too late.');
  await expect(peer.request('a', '{}', { timeoutMs: 1, caller: { signal } })).rejects.toThrow('Too late.');
  expect(sent).toEqual([]);
});

test('closing fails waiting and later requests, and nothing more is sent', async () => {
  const { peer, sent } = converse();
  const waiting = peer.request('a', '{}', { timeoutMs: 1000 });
  peer.close(new Error('Gone.'));
  await expect(waiting).rejects.toThrow('Gone.');
  await expect(peer.request('b', '{}', { timeoutMs: 1000 })).rejects.toThrow('Gone.');
  peer.notify('c');
  peer.receive('{"jsonrpc":"2.0","id":1,"method":"ping"}');
  expect([sent.length, jest.getTimerCount()]).toEqual([1, 0]);
});

test('a batch may hold a reply, a request and a notification, and an id may come back as a string', async () => {
  const { peer, call, sent, notifications } = converse();
  const { id, outcome } = call();
  peer.receive(`[${reply(`"${id}"`)},{"jsonrpc":"2.0","id":9007199254740993,"method":"a"},${notificationText('b')}]`);
  expect(await outcome).toBe('{}');
  expect([sent[1], notifications]).toEqual([reply('9007199254740993', '{"method":"a"}'), ['b']]);
});

test('a broken reply fails its call at once', async () => {
  const { peer, call } = converse();
  const { id, outcome } = call();
  peer.receive(reply(id, 'null'));
  expect(await outcome).toBe(RpcCode.InternalError);
});

test.each([
  'Server ready',
  '{"level":"info","id":1}',
  '[1,2]',
  '{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}',
])('%s is noise, and ends no call', (text) => {
  const { peer, call, noise } = converse();
  call();
  peer.receive(text);
  expect([noise, peer.inFlight]).toEqual([[text], 1]);
});

test.each([
  ['an error with no id', () => '{"jsonrpc":"2.0","id":null,"error":{"code":1}}', '{"code":1}'],
  ['a reply with no "jsonrpc"', (id) => `{"id":${id},"result":{}}`, RpcCode.InternalError],
])("%s ends a call on the call's own stream, and is noise on a shared one", async (_, textFor, outcome) => {
  const { peer, call, noise } = converse();
  const { id, outcome: ended } = call();
  peer.receive(textFor(id));
  expect([peer.awaits(id), noise]).toEqual([true, [textFor(id)]]);
  peer.receive(textFor(id), id);
  expect(await ended).toBe(outcome);
});

test.each([
  [undefined, 25],
  [48, 48],
])('with a total limit of %s hours, endless progress keeps a call open for %s', async (totalHours, hours) => {
  const HOUR_MS = 3_600_000;
  const { peer, call } = converse();
  const { id, outcome } = call({
    timeoutMs: 1.5 * HOUR_MS,
    maxTotalMs: totalHours && totalHours * HOUR_MS,
    resetTimeoutOnProgress: true,
    progress: { token: '1', meta: '{}' },
  });
  let passed = 0;
  for (; peer.awaits(id) && passed < 100; passed++) {
    peer.receive(progressOf(id, passed));
    jest.advanceTimersByTime(HOUR_MS);
  }
  expect(passed).toBe(hours);
  expect(await outcome).toBe(RpcCode.TimedOut);
});
