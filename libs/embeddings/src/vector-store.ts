import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Claims } from '@toolway/replicas';
import { DataSource } from 'typeorm';

/** Long enough that going back to a model, or enabling a server again, embeds nothing. */
const KEEP_DAYS = 30;
/** In pgvector's binary form, before the big-endian floats. */
const HEADER_BYTES = 4;

const hashOf = (text: string): Buffer => hash('sha256', text, 'buffer');

/** Keeps vectors across restarts and among replicas, by model and text. */
@Injectable()
export class VectorStore {
  constructor(
    private readonly dataSource: DataSource,
    private readonly claims: Claims,
  ) {}

  /** Runs `work` on those of the texts that no other replica is embedding, and keeps the others off them meanwhile. */
  async withClaimed(model: string, texts: readonly string[], work: (texts: string[]) => Promise<void>): Promise<void> {
    const names = texts.map((text) => `embed ${hash('sha256', `${model} ${text}`, 'base64url')}`);
    const taken = await this.claims.take(names);
    try {
      await work(texts.filter((_, at) => taken.has(names[at] ?? '')));
    } finally {
      await this.claims.giveUp([...taken]);
    }
  }

  /** The stored vectors of these texts, which thereby count as used. */
  async load(model: string, texts: readonly string[]): Promise<Map<string, Float32Array>> {
    const rows = await this.dataSource.query<{ position: number; bytes: Buffer }[]>(
      `WITH used AS (
         UPDATE vectors SET used_at = now()
         WHERE model = $1 AND text_hash = ANY($2) AND used_at < now() - interval '1 day'
       )
       SELECT position::int, vector_send(vector) AS bytes
       FROM unnest($2::bytea[]) WITH ORDINALITY AS wanted (text_hash, position)
       JOIN vectors USING (text_hash) WHERE model = $1`,
      [model, texts.map(hashOf)],
    );
    return new Map(
      rows.map(({ position, bytes }) => [
        texts[position - 1] ?? '',
        new Float32Array(new Uint8Array(bytes.subarray(HEADER_BYTES).swap32()).buffer),
      ]),
    );
  }

  async save(model: string, vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
    await this.dataSource.query(
      `INSERT INTO vectors (model, text_hash, vector)
       SELECT $1, text_hash, vector::vector FROM unnest($2::bytea[], $3::text[]) AS given (text_hash, vector)
       ORDER BY text_hash
       ON CONFLICT (model, text_hash) DO UPDATE SET vector = excluded.vector, used_at = now()`,
      [model, [...vectors.keys()].map(hashOf), Array.from(vectors.values(), (vector) => `[${vector.join()}]`)],
    );
  }

  async deleteAll(model: string): Promise<void> {
    await this.dataSource.query('DELETE FROM vectors WHERE model = $1', [model]);
  }

  async deleteUnused(): Promise<void> {
    await this.dataSource.query(`DELETE FROM vectors WHERE used_at < now() - interval '${KEEP_DAYS} days'`);
  }
}
