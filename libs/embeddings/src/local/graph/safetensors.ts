import { fstatSync, readSync } from 'node:fs';
import { z } from 'zod';

const LENGTH_BYTES = 8;
const BYTES_PER_VALUE: Readonly<Record<string, number>> = { F32: 4, F16: 2, BF16: 2 };

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });
const headerSchema = z.object({ __metadata__: z.unknown().optional() }).catchall(entrySchema);

export interface Tensor {
  readonly shape: readonly number[];
  readonly values: Float32Array;
}

/** An open safetensors file (https://github.com/huggingface/safetensors), read piece by piece. */
export class Safetensors {
  readonly #file: number;
  readonly #entries: z.infer<typeof headerSchema>;
  readonly #start: number;

  constructor(file: number) {
    this.#file = file;
    const length = Number(this.#bytes(0, LENGTH_BYTES).readBigUInt64LE());
    if (length > fstatSync(file).size) throw new Error('the weights are not in the safetensors format');
    this.#entries = headerSchema.parse(JSON.parse(this.#bytes(LENGTH_BYTES, length).toString()));
    this.#start = LENGTH_BYTES + length;
  }

  has(name: string): boolean {
    return name in this.#entries;
  }

  tensor(name: string): Tensor {
    const { shape, dtype, data_offsets: offsets } = this.#entry(name);
    return { shape, values: decode(this.#bytes(this.#start + offsets[0], offsets[1] - offsets[0]), dtype) };
  }

  /** Some rows of a matrix, without reading the rest. */
  rows(name: string, indexes: readonly number[]): Tensor {
    const { shape, dtype, data_offsets: offsets } = this.#entry(name);
    const [height = 0, width = 0] = shape;
    const rowBytes = width * (BYTES_PER_VALUE[dtype] ?? 0);
    const values = new Float32Array(indexes.length * width);
    indexes.forEach((index, position) => {
      if (index >= height) throw new Error(`${name} has no row ${index}`);
      values.set(decode(this.#bytes(this.#start + offsets[0] + index * rowBytes, rowBytes), dtype), position * width);
    });
    return { shape: [indexes.length, width], values };
  }

  #entry(name: string): z.infer<typeof entrySchema> {
    const entry = this.#entries[name];
    if (!entry) throw new Error(`the weights lack ${name}`);
    if (!BYTES_PER_VALUE[entry.dtype]) throw new Error(`${name} is stored as ${entry.dtype}, not as floating point`);
    return entry;
  }

  #bytes(position: number, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    if (readSync(this.#file, bytes, 0, length, position) < length) throw new Error('the weights are cut short');
    return bytes;
  }
}

function decode({ buffer }: Buffer, dtype: string): Float32Array {
  if (dtype === 'F32') return new Float32Array(buffer);
  const halves = new Uint16Array(buffer);
  if (dtype === 'F16') return new Float32Array(halves).map(fromFloat16);
  return new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer);
}

function fromFloat16(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 0x400;
  return (bits & 0x8000 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}
