import { membersOf, toJsonText } from '@toolway/protocol';
import fc from 'fast-check';
import { forwardedParams } from './forwarded-params.ts';

const values = fc.oneof(
  fc.jsonValue().map(toJsonText),
  fc.bigInt().map(String),
  fc.constantFrom('1.10', '-0', '1E+400', '{"a":1,"a":2}'),
);
const spellings = fc.constantFrom('"name"', '"NAME"', '"Name"', '"n\\u0061me"');

test('the server reads the authorised name alone, and the arguments as they were written', () => {
  const property = fc.property(fc.array(fc.tuple(spellings, values)), values, (names, args) => {
    const given = `{${[...names.map((pair) => pair.join(':')), `"arguments":${args}`].join(' , ')}}`;
    const sent = forwardedParams(membersOf(given), { kind: 'tools', name: 'public' }, 'own');
    expect(sent).toBe(`{"arguments":${args},"name":"own"}`);
  });
  fc.assert(property, { seed: 1 });
});

test('a completion names the authorised prompt alone', () => {
  const given = '{"REF":{"type":"ref/resource"},"ref":{"Type":"ref/resource","name":"a-p","type":"ref/prompt"}}';
  const sent = forwardedParams(membersOf(given), { kind: 'prompts', name: 'a-p', isCompletion: true }, 'p');
  expect(JSON.parse(sent)).toEqual({ ref: { type: 'ref/prompt', name: 'p' } });
});

test('what only the bridge may set is dropped in any case, as some JSON readers ignore that', () => {
  const given = '{"Task":{},"requeststate":"forged","requeſtState":"forged","INPUTRESPONSES":{},"tasks":1}';
  expect(forwardedParams(membersOf(given), { kind: 'tools', name: 'public' }, 'own')).toBe('{"tasks":1,"name":"own"}');
});
