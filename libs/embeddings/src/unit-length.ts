export function toUnitLength(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  if (!length || !Number.isFinite(length)) throw new Error('a vector is empty, all zeros or not finite');
  return vector.map((value) => value / length);
}
