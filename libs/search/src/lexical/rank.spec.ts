import fc from 'fast-check';
import { best } from './rank.ts';

test('the best are the highest positive scores, with ties in their first order', () => {
  expect(best(Float32Array.of(0.5, 0, 1, 0.5, 0.25), 3)).toEqual([2, 0, 3]);
  expect(best(Float32Array.of(0, NaN, -1, 0.5), Infinity)).toEqual([3]);
});

test('the best are the start of a full stable sort', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(8), { maxLength: 200, size: 'max' }), fc.nat(20), (scores, limit) => {
      const sorted = [...scores.keys()].filter((index) => scores[index] > 0).sort((a, b) => scores[b] - scores[a]);
      expect(best(Float32Array.from(scores), limit)).toEqual(sorted.slice(0, limit));
    }),
    { seed: 1 },
  );
});
