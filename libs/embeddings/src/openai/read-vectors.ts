import { z } from 'zod';
import { toUnitLength } from '../unit-length.ts';

/** The most that pgvector stores. */
const MAX_DIMENSIONS = 16_000;

const isNumbers = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'number');

const answerSchema = z.object({
  data: z.array(z.object({ index: z.int().nullish(), embedding: z.union([z.custom(isNumbers), z.base64()]) })),
});

/** The vectors of an answer, in the order of the texts. Services send floats or base64, whichever was asked for. */
export function readVectors(answer: unknown, count: number): Float32Array[] {
  const data = answerSchema.safeParse(answer).data?.data;
  if (!data) throw new Error('it is no list of embeddings');
  if (data.length !== count) throw new Error(`it has ${data.length} vectors for ${count} texts`);

  // Services written with protocol buffers leave out an index of 0.
  const isIndexed = data.some(({ index }) => index);
  const ordered = isIndexed ? data.toSorted((a, b) => (a.index ?? 0) - (b.index ?? 0)) : data;
  if (isIndexed && ordered.some(({ index }, position) => (index ?? 0) !== position)) {
    throw new Error('its indexes are not those of the texts');
  }

  const vectors = ordered.map(({ embedding }) =>
    toUnitLength(typeof embedding === 'string' ? fromBase64(embedding) : Float32Array.from(embedding as number[])),
  );
  if (vectors.some(({ length }) => length !== vectors[0]?.length)) throw new Error('its vectors differ in size');
  if (vectors.some(({ length }) => length > MAX_DIMENSIONS)) throw new Error('its vectors are too long to store');
  return vectors;
}

function fromBase64(text: string): Float32Array {
  const { buffer, length } = new Uint8Array(Buffer.from(text, 'base64'));
  if (length % Float32Array.BYTES_PER_ELEMENT) throw new Error('its base64 does not hold 32-bit floats');
  return new Float32Array(buffer);
}
