import fc from 'fast-check';
import { indentJson } from './indent-json.ts';
import { printableJson } from './terminal.ts';

test('any JSON is laid out as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 8 }), fc.constantFrom(0, 4), (value, spaces) => {
      expect(indentJson(JSON.stringify(value, undefined, spaces))).toBe(JSON.stringify(value, undefined, 2));
    }),
  );
});

test('what a terminal would obey is escaped, and means the same', () => {
  const value = 'a\u009b2J\u007f\u202e';
  const printed = printableJson(JSON.stringify(value));
  expect([printed, JSON.parse(printed)]).toEqual([expect.stringMatching(/^[ -~]+$/), value]);
});
