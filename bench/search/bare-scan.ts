/** The dot product of the query with each vector, and nothing else. */
export function bareScan(vectors: readonly Float32Array[], query: Float32Array): Float32Array {
  const scores = new Float32Array(vectors.length);
  for (let index = 0; index < vectors.length; index++) {
    const vector = vectors[index] ?? query;
    let sum = 0;
    for (let axis = 0; axis < query.length; axis++) sum += (query[axis] ?? 0) * (vector[axis] ?? 0);
    scores[index] = sum;
  }
  return scores;
}
