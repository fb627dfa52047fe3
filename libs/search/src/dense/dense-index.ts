/** A text this near the origin is about nothing, and must not be scaled up until it seems to be about something. */
const MIN_DISTANCE = 0.1;

/**
 * Ranks a fixed list of unit vectors by their cosine with a query, as seen from the mean of some reference vectors.
 * One model gives unrelated texts a plain cosine of 0.1, and another of 0.7. From that mean, all give about 0.
 */
export class DenseIndex {
  private readonly origin: Float32Array;
  /** The reciprocal of each vector's distance from the origin. */
  private readonly scales: Float32Array;

  constructor(
    private readonly vectors: readonly Float32Array[],
    references: readonly Float32Array[],
  ) {
    const origin = new Float32Array(references[0]?.length ?? 0).map(
      (_, axis) => references.reduce((sum, vector) => sum + (vector[axis] ?? 0), 0) / references.length,
    );
    const square = dot(origin, origin);
    this.origin = origin;
    this.scales = Float32Array.from(vectors, (vector) => scaleFor(1 - 2 * dot(vector, origin) + square));
  }

  /** One cosine per vector, in order. */
  score(query: Float32Array): Float32Array {
    const { origin, vectors, scales } = this;
    const moved = query.map((value, axis) => value - (origin[axis] ?? 0));
    const scale = scaleFor(dot(moved, moved));
    const offset = dot(moved, origin);
    return scales.map((own, tool) => (dot(moved, vectors[tool] ?? origin) - offset) * scale * own);
  }
}

const scaleFor = (squaredDistance: number): number => Math.max(squaredDistance, MIN_DISTANCE ** 2) ** -0.5;

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let axis = 0; axis < a.length; axis++) sum += (a[axis] ?? 0) * (b[axis] ?? 0);
  return sum;
}
