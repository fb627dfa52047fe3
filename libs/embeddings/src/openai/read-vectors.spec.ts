import { readVectors } from './read-vectors.ts';

const read = (...data) => readVectors({ data }, 2).map((vector) => [...vector]);
const [X, Y] = [
  [1, 0],
  [0, 1],
];

test('vectors get unit length', () => {
  expect(read({ embedding: [7, 0] }, { embedding: [0, 0.1] })).toEqual([X, Y]);
});

test('an index of 0 may be left out, or be given to every vector', () => {
  expect(read({ index: 1, embedding: Y }, { embedding: X })).toEqual([X, Y]);
  expect(read({ index: 0, embedding: X }, { index: 0, embedding: Y })).toEqual([X, Y]);
});

test.each([
  ['indexes are not those', { index: 2, embedding: Y }],
  ['differ in size', { embedding: [1, 2, 3] }],
  ['not finite', { embedding: [1e300, 1] }],
  ['empty', { embedding: [] }],
  ['32-bit floats', { embedding: 'AAAA' }],
  ['no list of embeddings', { embedding: [1, null] }],
  ['no list of embeddings', { embedding: [Y] }],
])('a refusal says "%s"', (reason, second) => {
  expect(() => read({ embedding: X }, second)).toThrow(reason);
});
