import fc from 'fast-check';
import { visit } from 'jsonc-parser';
import {
  elementsOf,
  holdsMoreValuesThan,
  membersOf,
  nestsDeeperThan,
  objectOf,
  oneLine,
  parseJson,
  toJsonText,
  withMembers,
} from './json-text.ts';

const SEED = { seed: 1, numRuns: 300 };
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/;

const space = fc.string({ unit: fc.constantFrom(' ', '\t', '\n', '\r'), maxLength: 2 });
const stringPart = fc.constantFrom(
  ...'a{}[],: é😀\u0085\u2028\u2029',
  ...String.raw`\" \\ \/ \n \u0061 \u0022 \ud800`.split(' '),
);
const string = fc.string({ unit: stringPart }).map((inner) => `"${inner}"`);
const key = fc.oneof(fc.constantFrom('"a"', '"\\u0061"', '"b"', '""', '"1"', '"__proto__"'), string);
const scalar = fc.oneof(
  string,
  fc.bigInt().map(String),
  fc.constantFrom('true', 'false', 'null', '-0', '1.0', '1E+400', '0.10000000000000000000001'),
);

/** Source text as any writer might give it, with its depth and the source of its parts. */
const container = (open, close, part) =>
  fc.tuple(space, fc.array(fc.tuple(space, part, space), { maxLength: 5 })).map(([inner, spaced]) => ({
    text: open + (spaced.map(([before, { text }, after]) => before + text + after).join(',') || inner) + close,
    depth: 1 + Math.max(0, ...spaced.map(([, { depth }]) => depth)),
    parts: spaced.map(([, one]) => one),
  }));
const { value, array, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar.map((text) => ({ text, depth: 0 })),
    tie('array'),
    tie('object'),
  ),
  array: container('[', ']', tie('value')),
  object: container('{', '}', tie('member')),
  member: fc.tuple(key, space, space, tie('value')).map(([name, before, after, { text, depth }]) => ({
    text: `${name}${before}:${after}${text}`,
    depth,
    entry: [JSON.parse(name), text],
  })),
}));
const entriesOf = ({ parts }) => new Map(parts.map(({ entry }) => entry));

/** What another parser reads, token by token. `JSON.parse` is no judge of escaped keys: see `parseJson`. */
function meaningOf(text) {
  const tokens = [];
  const events = 'ObjectBegin ObjectProperty ObjectEnd ArrayBegin ArrayEnd LiteralValue Error'.split(' ');
  const record = (event) => (first) => void tokens.push(/Begin|End/.test(event) ? event : [event, first]);
  visit(text, Object.fromEntries(events.map((event) => [`on${event}`, record(event)])));
  return tokens;
}

test('elements keep their source text', () => {
  fc.assert(
    fc.property(space, array, (around, { text, parts }) => {
      expect(elementsOf(around + text + around)).toEqual(parts.map((part) => part.text));
    }),
    SEED,
  );
});

test('members keep their source text, and of a repeated key the last', () => {
  fc.assert(
    fc.property(space, object, (around, source) => {
      const members = membersOf(around + source.text + around);
      expect([...members]).toEqual([...entriesOf(source)]);
      expect([...membersOf(objectOf(members))]).toEqual([...members]);
    }),
    SEED,
  );
});

test('changing a member leaves no earlier copy of it, and the others as they were', () => {
  fc.assert(
    fc.property(object, value, (source, { text }) => {
      const expected = entriesOf(source).set('a', text);
      expected.delete('b');
      const written = [...expected].map(([name, member]) => `${toJsonText(name)}:${member}`);
      expect(withMembers(source.text, { a: text, b: undefined })).toBe(`{${written.join(',')}}`);
    }),
    SEED,
  );
});

test('text put on one line has the same meaning', () => {
  fc.assert(
    fc.property(value, ({ text }) => {
      expect(oneLine(text)).not.toMatch(LINE_BREAK);
      expect(meaningOf(oneLine(text))).toEqual(meaningOf(text));
    }),
    SEED,
  );
  expect(oneLine('[9007199254740993,\r\n1.0,"\u2028"]')).toBe('[9007199254740993,  1.0,"\\u2028"]');
});

test('any value is written on one line and read back', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: fc.oneof(stringPart, fc.constantFrom('\n', '\r', '\udc00')) }), (one) => {
      const sent = Buffer.from(toJsonText(one)).toString();
      expect(sent).not.toMatch(LINE_BREAK);
      expect(meaningOf(sent)).toEqual(meaningOf(JSON.stringify(one)));
    }),
    SEED,
  );
});

test('parsing reads escapes as JSON does, and takes none outside a string', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(stringPart, fc.constant('u0061'))), fc.nat(0x7f), (parts, code) => {
      const text = `"${parts.join('')}\\u${code.toString(16).padStart(4, '0')}"`;
      expect(parseJson(text)).toBe(JSON.parse(text));
    }),
    SEED,
  );
  expect(() => parseJson('tru\\u0065')).toThrow('JSON');
});

test('depth counts brackets outside strings only', () => {
  fc.assert(
    fc.property(value, fc.nat(5), ({ text, depth }, limit) => {
      expect(nestsDeeperThan(text, limit)).toBe(depth > limit);
    }),
    SEED,
  );
});

test('values are counted as parsing would find them, but for those inside an opaque member', () => {
  const valuesIn = (parsed) =>
    typeof parsed === 'object' && parsed ? Object.values(parsed).reduce((sum, one) => sum + 1 + valuesIn(one), 0) : 0;
  const countsAs = (text, count, isOpaque) =>
    expect([count - 1, count].map((limit) => holdsMoreValuesThan(text, limit, isOpaque))).toEqual([true, false]);
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(2), (seen, opaque, indent) => {
      const object = JSON.stringify({ a: { b: seen }, b: opaque, c: 'b' }, undefined, indent);
      countsAs(object, 4 + valuesIn(seen), (key) => key === '"b"');
      countsAs(JSON.stringify([opaque, seen, 'b'], undefined, indent), 3, () => true);
    }),
    SEED,
  );
});
