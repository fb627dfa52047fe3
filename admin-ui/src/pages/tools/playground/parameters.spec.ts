import fc from 'fast-check';
import { argumentsOf, typedOf } from './arguments';
import { parametersOf } from './parameters';

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const inputsOf = (schema) => Object.fromEntries(parametersOf(schema).map(({ path, input }) => [path.join('.'), input]));

const SCHEMA = {
  ...object({
    text: { type: ['string', 'null'] },
    count: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    flag: { type: 'boolean' },
    level: { $ref: '#/$defs/a~1b' },
    names: { type: 'array', items: { type: 'string' } },
    either: { oneOf: [{ type: 'string' }, { type: 'number' }] },
    place: object({ city: { type: 'string' } }),
  }),
  $defs: { 'a/b': { enum: [1, '1'] } },
};

test('each property gets the simplest input that can hold it', () => {
  expect(inputsOf(SCHEMA)).toEqual({
    text: 'text',
    count: 'number',
    flag: 'choice',
    level: 'choice',
    names: 'lines',
    either: 'json',
    'place.city': 'text',
  });
});

test('arguments come back from the form as they went in', () => {
  const given = { text: '7', count: 0, flag: false, level: '1', names: ['a', 'b'], either: 2, place: { city: '北京' } };
  const edits = parametersOf(SCHEMA).map((parameter) => [parameter, typedOf(parameter, given)]);
  expect(argumentsOf({}, edits)).toEqual(given);
});

test('an empty input takes its argument away, and one that the form lacks stays', () => {
  const [text] = parametersOf(SCHEMA);
  expect(JSON.stringify(argumentsOf({ text: 'x', extra: 1 }, [[text, '']]))).toBe('{"extra":1}');
});

test('a schema that refers to itself gives a form of bounded size', () => {
  const names = Array.from({ length: 20 }, (_, at) => `p${at}`);
  expect(
    parametersOf(object(Object.fromEntries(names.map((name) => [name, { $ref: '#' }])))).length,
  ).toBeLessThanOrEqual(400);
  expect(inputsOf(object({ loop: { $ref: '#/properties/loop' } }))).toEqual({ loop: 'json' });
});

test('whatever a server gives as a property has an input', () => {
  const keyword = fc.constantFrom('type', 'enum', 'items', 'anyOf', '$ref', 'properties', 'required');
  fc.assert(
    fc.property(fc.dictionary(keyword, fc.jsonValue()), (property) => {
      expect(parametersOf(object({ odd: property }))[0].path[0]).toBe('odd');
    }),
    { seed: 1 },
  );
});
