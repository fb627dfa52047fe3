import fc from 'fast-check';
import { decodeHeader, encodeHeader, mirrorsOf } from './mirrored-headers.ts';

const marked = (name, type = 'string') => ({ type, 'x-mcp-header': name });

test('any text makes a legal header, and comes back the same', () => {
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.constantFrom('=?base64?AA==?=', ' a', 'a\r\nb'),
  );
  const property = fc.property(texts, (text) => {
    const value = encodeHeader(text);
    expect(value).toMatch(/^[\t\x20-\x7e]*$/);
    expect(decodeHeader(value.trim())).toBe(text);
  });
  fc.assert(property, { seed: 1 });
});

test('marks are found along properties, and not in data', () => {
  const properties = {
    where: { type: 'object', properties: { region: marked('Region') } },
    'x-mcp-header': { type: 'object', default: marked('Data') },
  };
  expect(mirrorsOf({ properties })).toEqual({ mirrors: new Map([['mcp-param-region', ['where', 'region']]]) });
});

test('a mark may be on an argument that can be null', () => {
  expect(mirrorsOf({ properties: { a: marked('A', ['string', 'null']) } }).fault).toBeUndefined();
});

test.each([
  [{ a: marked('') }, 'a header name'],
  [{ a: marked('Two words') }, 'a header name'],
  [{ a: marked('Same'), b: marked('SAME') }, 'twice'],
  [{ a: marked('Ratio', 'number') }, 'an integer'],
  [{ a: marked('Nothing', 'null') }, 'an integer'],
  [{ a: { items: marked('Item') } }, '"properties" alone'],
  [{ a: { anyOf: [{ properties: { b: marked('B') } }] } }, '"properties" alone'],
])('%j breaks the rules', (properties, fault) => {
  expect(mirrorsOf({ properties }).fault).toContain(fault);
});
