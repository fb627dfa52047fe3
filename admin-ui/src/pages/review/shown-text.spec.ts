import { beginningOf, escapedJson } from './shown-text';

test('JSON shows what is invisible, and still means the same', () => {
  const value = { 'a\u200B': '天气\u202E\u{E0041}\n' };
  expect(escapedJson(value)).toBe('{\n  "a\\u200b": "天气\\u202e\\udb40\\udc41\\n"\n}');
  expect(JSON.parse(escapedJson(value))).toEqual(value);
});

test('all that is cut from long differences is counted', () => {
  const added = (field: string, text: string) => ({ field, parts: [{ change: 'added' as const, text }] });
  const differences = [added('a', 'x'.repeat(30)), added('bb', 'yyy')];
  expect(beginningOf(differences, 1000)).toEqual({ shown: differences, rest: 0 });
  expect(beginningOf(differences, 10)).toEqual({ shown: [added('a', 'x'.repeat(10))], rest: 25 });
});
