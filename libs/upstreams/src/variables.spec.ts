import { cleanUp, open, remote, stdio } from '../../../test/support/upstreams.ts';
import { resolveVariables } from './variables.ts';

afterEach(cleanUp);

const variables = { A: 'a', EMPTY: '', TRICKY: ' ${A} $& ', JWT_SECRET: 'secret' };

test.each([
  ['x${A}y${env:A}', 'xaya'],
  ['${A:-d} ${UNSET:-d:-e} ${EMPTY:-d} ${UNSET:-}|${EMPTY}', 'a d:-e d |'],
  ['$A', 'a'],
  ['$UNSET', '$UNSET'],
  ['$constructor', '$constructor'],
  ['pa$A $A', 'pa$A $A'],
  ['${TRICKY}', ' ${A} $& '],
  ['${} ${1} ${A', '${} ${1} ${A'],
])('%j becomes %j in every field', (written, expected) => {
  const definitions = (text) => [
    stdio(text, [text], { env: { $A: text }, cwd: text, roots: [text] }),
    { ...remote('sse', '${A}', { h: text }, { roots: [text] }), url: text },
  ];
  expect(definitions(written).map((one) => resolveVariables(one, variables).resolved)).toEqual(definitions(expected));
});

test('opening names every variable that has no value, once', async () => {
  const opening = open(stdio('${ONE}', ['${env:TWO}', '${ONE}', '${input:key}']), { variables });
  await expect(opening).rejects.toMatchObject({
    code: 'missing_value',
    reason: 'ONE is not set. TWO is not set. ${input:key} has not been filled in.',
    remedy: expect.stringContaining("Set it in the hub's environment"),
  });
});

test.each(['${JWT_SECRET}', '${env:JWT_SECRET}', '${JWT_SECRET:-x}', '$JWT_SECRET'])('%s is refused', (written) => {
  expect(() => resolveVariables(stdio('a', [written]), variables)).toThrow("JWT_SECRET is the hub's own");
});

test('a literal definition keeps its text, and still waits for an input', () => {
  const literal = (...args) => stdio('a', args, { literal: true });
  expect(resolveVariables(literal('$A', '${A}', '${UNSET}'), variables).resolved).toMatchObject({
    args: ['$A', '${A}', '${UNSET}'],
  });
  expect(() => resolveVariables(literal('${input:key}'), variables)).toThrow('${input:key}');
});

test('mcp-remote is left the variables of its own entry to fill in', () => {
  const wrapper = stdio('npx', ['mcp-remote', '${A}', '--header', 'Key:${JWT_SECRET}'], {
    env: { JWT_SECRET: '${A}' },
  });
  expect(resolveVariables(wrapper, variables).resolved).toMatchObject({
    args: ['mcp-remote', 'a', '--header', 'Key:${JWT_SECRET}'],
    env: { JWT_SECRET: 'a' },
  });
});
