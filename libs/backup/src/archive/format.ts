// An archive is gzip around lines of JSON: a header, then each table's heading and rows, then a trailer.
import { z } from 'zod';

export const MAGIC = 'toolway-backup';
/** Raise it when an earlier release could no longer read the lines. Changes of the tables are the migrations' affair. */
export const ARCHIVE_VERSION = 1;

/** What the header holds in every version. */
export const labelSchema = z.object({ format: z.literal(MAGIC), version: z.int(), release: z.string() });

export const headerSchema = labelSchema.extend({
  createdAt: z.iso.datetime(),
  /** The database, for people. */
  source: z.string(),
  /** Of the secret key that was in force. */
  keyCheck: z.string().regex(/^[\da-f]{64}$/),
  migrations: z.array(z.string()),
  sequences: z.record(z.string(), z.string()),
});
export type Header = z.output<typeof headerSchema>;

export const headingSchema = z.object({ table: z.string(), columns: z.array(z.string()) });
export type Heading = z.output<typeof headingSchema>;

/** Each value is in PostgreSQL's text form, which loses no digit and is the same on both databases. */
export type Row = (string | null)[];

/** The digest is of all the lines before it. */
export const trailerSchema = z.object({ sha256: z.string() });
