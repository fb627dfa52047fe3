import fc from 'fast-check';
import { errorOf, notificationText, parseMessage, requestText, responseText } from './messages.ts';
import { RpcError } from './rpc-error.ts';

const SEED = { seed: 1, numRuns: 300 };

const id = fc.oneof(
  fc.bigInt().map(String),
  fc.string().map((text) => JSON.stringify(text)),
);
const method = fc.string({ unit: fc.constantFrom(...'a/"\\\n\u2028') });
const payload = fc.tuple(fc.bigInt(), fc.json()).map(([digits, json]) => `{"n":${digits}, "rest":${json}}`);

test('requests, notifications and responses are read as they were written, on one line', () => {
  fc.assert(
    fc.property(id, method, payload, fc.constantFrom('result', 'error'), (id, method, text, kind) => {
      const written = [requestText(id, method, text), notificationText(method, text), responseText(id, { kind, text })];
      const expected = [
        { kind: 'request', id, method, params: { text } },
        { kind: 'notification', method, params: { text } },
        { kind, id, text },
      ];
      expect(written.join('')).not.toMatch(/[\n\u2028]/);
      expect(written.map((one) => parseMessage(one))).toMatchObject(expected);
      expect(parseMessage(`[${written.join(',\n')}]`)).toMatchObject(expected);
    }),
    SEED,
  );
});

test.each([
  ['', -32700, 'null'],
  ['{"jsonrpc":"2.0","id":1,"method":"a","params":{}', -32700, 'null'],
  ['[{"jsonrpc":"2.0","id":1,"method":"a"},{"jsonrpc":"2.0","method"]', -32700, 'null'],
  ['[]', -32600, 'null'],
  ['null', -32600, 'null'],
  ['"ping"', -32600, 'null'],
  ['{"id":1,"method":"a"}', -32600, '1'],
  ['{"jsonrpc":2.0,"id":"x","method":"a"}', -32600, '"x"'],
  ['{"jsonrpc":"2.0","method":1,"params":"bar"}', -32600, 'null'],
  ['{"jsonrpc":"2.0","id":null,"method":"a"}', -32600, 'null'],
  ['{"jsonrpc":"2.0","id":{},"method":"a"}', -32600, 'null'],
  ['{"jsonrpc":"2.0","id":9007199254740993,"method":"a","params":"bar"}', -32600, '9007199254740993'],
  ['{"jsonrpc":"2.0","id":1,"method":"a","params":[1]}', -32600, '1'],
  ['{"jsonrpc":"2.0","id":1}', -32600, '1'],
  ['{"jsonrpc":"2.0","id":1,"result":7}', -32600, '1'],
])('%j is owed error %i with id %s', (text, code, id) => {
  expect(parseMessage(text)).toMatchObject({ kind: 'invalid', id, error: { code } });
});

test('a batch past the limit is refused as a whole, with no work for each element', () => {
  expect(parseMessage(`[${Array(100).fill(1).join()}]`)).toHaveLength(100);
  expect(parseMessage(`[${Array(101).fill(1).join()}]`)).toMatchObject({ kind: 'invalid', error: { code: -32600 } });
});

test('each element of a batch is judged alone', () => {
  expect(parseMessage('[1,{"jsonrpc":"2.0","id":0,"method":"a"},[],{"foo":"boo"}]')).toMatchObject([
    { kind: 'invalid', error: { code: -32600 } },
    { kind: 'request', id: '0', params: { text: '{}' } },
    { kind: 'invalid', error: { code: -32600 } },
    { kind: 'invalid', error: { code: -32600 } },
  ]);
});

test('a message cut short is a parse error', () => {
  fc.assert(
    fc.property(id, payload, fc.nat(), (id, params, cut) => {
      const text = requestText(id, 'a', params);
      expect(parseMessage(text.slice(0, cut % text.length))).toMatchObject({ id: 'null', error: { code: -32700 } });
    }),
    SEED,
  );
});

test('whatever the members hold, what is invalid can be answered with valid JSON-RPC', () => {
  const any = fc.jsonValue({ maxDepth: 1 });
  const members = { jsonrpc: fc.oneof(fc.constant('2.0'), any), id: any, method: any, params: any, error: any };
  fc.assert(
    fc.property(fc.record(members, { requiredKeys: [] }), (sent) => {
      const message = parseMessage(JSON.stringify(sent));
      fc.pre(message.kind === 'invalid');
      const id = ['string', 'number'].includes(typeof sent.id) ? sent.id : null;
      const error = { code: -32600, message: message.error.message };
      expect(responseText(message.id, errorOf(message.error))).toBe(JSON.stringify({ jsonrpc: '2.0', id, error }));
    }),
    SEED,
  );
});

test('with a repeated key, the parsed value and the text to pass on agree', () => {
  const text = '{"jsonrpc":"2.0","id":1,"method":"a","params":{"n":1},"id":2,"p\\u0061rams":{"n":2}}';
  expect(parseMessage(text)).toMatchObject({ id: '2', params: { value: { n: 2 }, text: '{"n":2}' } });
});

test('an escaped key is not taken for a key of an earlier message', () => {
  const paramsOf = (params) => parseMessage(requestText('1', 'a', params)).params.value;
  const earlier = paramsOf(String.raw`{"name":1,"n\\u0":2}`);
  const later = paramsOf(String.raw`{"name":"first","n\u0061me":"last"}`);
  expect([earlier, later]).toEqual([{ name: 1, 'n\\u0': 2 }, { name: 'last' }]);
});

test('a message may nest as deep as the limit and no deeper', () => {
  const nested = (depth) => requestText('1', 'a', `{"a":${'['.repeat(depth - 2)}"[[["${']'.repeat(depth - 2)}}`);
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 2048 }), (limit) => {
      expect(parseMessage(nested(limit), limit).kind).toBe('request');
      expect(parseMessage(nested(limit + 1), limit).error.toJSON()).toEqual({
        code: -32600,
        message: `The message nests deeper than ${limit} levels (setting limits.jsonDepth).`,
      });
    }),
    { seed: 1 },
  );
  expect(parseMessage(nested(200_000)).kind).toBe('request');
});

test("the hub's own error carries its data", () => {
  expect(errorOf(new RpcError(-31000, 'No.', { code: 'x' })).text).toBe(
    '{"code":-31000,"message":"No.","data":{"code":"x"}}',
  );
});
