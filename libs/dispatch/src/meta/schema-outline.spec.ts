import { outlineWithin } from './schema-outline.ts';

const outline = (schema, maxLength) => JSON.parse(outlineWithin(schema, maxLength));
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };

describe('as the room shrinks', () => {
  const description = 'x'.repeat(500);
  const line = object({ price: { ...text, description, maxLength: 9 } }, { required: ['price'] });
  const schema = object({ lines: { type: 'array', items: line }, note: { ...text, description } });

  test('descriptions are cut first, and constraints dropped', () => {
    const cut = { ...text, description: `${'x'.repeat(120)}…` };
    expect(outline(schema, 1000)).toEqual(
      object({ lines: { type: 'array', items: object({ price: cut }, { required: ['price'] }) }, note: cut }),
    );
  });

  test('descriptions go before names', () => {
    expect(outline(schema, 200)).toEqual(
      object({ lines: { type: 'array', items: object({ price: text }, { required: ['price'] }) }, note: text }),
    );
  });

  test('inner names go before outer ones', () => {
    expect(outline(schema, 100)).toEqual(object({ lines: { type: 'array' }, note: text }));
    expect(outline(schema, 50)).toEqual({ type: 'object' });
  });
});

test('a few values stay, unless they are numbers', () => {
  const many = Array.from({ length: 50 }, (_, n) => `v${n}`);
  const schema = object({ a: { enum: ['on', 'off'] }, b: { const: 'c' }, c: { enum: many }, d: { enum: [2 ** 63] } });
  expect(outline(schema, 1000)).toEqual(object({ a: { enum: ['on', 'off'] }, b: { enum: ['c'] }, c: {}, d: {} }));
});

test('a choice of one becomes a choice of any, since the branches lose what told them apart', () => {
  const schema = object({ id: { oneOf: [{ ...text, pattern: '^a' }, { type: 'null' }] } });
  expect(outline(schema, 1000)).toEqual(object({ id: { anyOf: [text, { type: 'null' }] } }));
});

test('references are followed, also in a cycle', () => {
  const node = { $ref: '#/$defs/node' };
  const tree = object({ root: node }, { $defs: { node: object({ next: node }) } });
  expect(outline(tree, 1000)).toEqual(
    object({ root: object({ next: object({ next: object({ next: { type: 'object' } }) }) }) }),
  );
  const endless = object({ root: node }, { $defs: { node: { anyOf: [node] } } });
  expect(outline(endless, 1000)).toEqual(object({ root: { anyOf: [{ anyOf: [{ anyOf: [{}] }] }] } }));
});
