import fc from 'fast-check';
import { threeWay } from './three-way.ts';

const flat = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 0, max: 2 }), { noNullPrototype: true });
const nested = fc.record({ env: flat, options: flat }, { noNullPrototype: true });

test('a field follows the file where that changed it, and otherwise stays as stored', () => {
  fc.assert(
    fc.property(nested, nested, nested, (base, next, current) => {
      const merged = threeWay(base, next, current);
      for (const part of ['env', 'options']) {
        for (const key of ['a', 'b', 'c']) {
          const winner = base[part][key] === next[part][key] ? current : next;
          expect(merged[part][key]).toBe(winner[part][key]);
        }
      }
    }),
    { seed: 1 },
  );
});

test('with no other edit, the result is the file', () => {
  fc.assert(
    fc.property(nested, nested, (base, next) => void expect(threeWay(base, next, base)).toEqual(next)),
    { seed: 1 },
  );
});

test('arguments are one value', () => {
  expect(threeWay({ args: ['a'] }, { args: ['a', 'b'] }, { args: ['c'] })).toEqual({ args: ['a', 'b'] });
});

test('members come and go one by one', () => {
  const group = (...ids) => ({ members: ids.map((serverId) => ({ serverId })) });
  const merged = threeWay(group('kept', 'dropped', 'out'), group('kept', 'out', 'new'), group('kept', 'dropped', 'in'));
  expect(merged).toEqual(group('kept', 'in', 'new'));
});
