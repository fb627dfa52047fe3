import type { ErrorCode } from '@toolway/access';
import { Created, flag, queryText } from '@toolway/rest';
import { z } from 'zod';
import type { Saved } from './editor.ts';

export const stampShape = {
  id: z.string(),
  etag: z.string().describe('Send it as `If-Match`, and a change is refused if somebody else has made one.'),
};

export const inFileSchema = z
  .boolean()
  .describe('The config file defines it. A field that changes there overwrites an edit of that field.');

export const refSchema = z.string().max(200);

export const forceQuery = z.object({
  force: flag.default(false).describe('Takes it out of all that uses it, instead of refusing.'),
});
export type ForceQuery = z.output<typeof forceQuery>;

export const READ_ERRORS: ErrorCode[] = ['not_found'];
export const WRITE_ERRORS: ErrorCode[] = ['not_found', 'already_exists', 'precondition_failed'];
export const DELETE_ERRORS: ErrorCode[] = ['not_found', 'in_use', 'precondition_failed'];

export const answerTo = <Shown>({ isNew }: Saved, shown: Shown): Shown | Created<Shown> =>
  isNew ? new Created(shown) : shown;

export const replicaFilter = queryText.optional().describe('The name of one replica. By default, all.');
