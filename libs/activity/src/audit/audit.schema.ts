import { timeSchema } from '@toolway/access';
import { exportQuery, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';
import { logQuery, WHOLE_LOG } from '../log-query.ts';

const state = z.record(z.string(), z.unknown()).nullable();

export const auditEntrySchema = z
  .object({
    id: z.string(),
    at: timeSchema,
    action: z.string().describe('Such as `server.update`, `sign-in.open` or `request.refuse`.'),
    actorKind: z.enum(['user', 'key', 'client', 'local', 'file', 'system', 'anonymous']),
    actorName: z.string(),
    actorTokenName: z.string().nullable().describe('The name of the API token that the user acted with.'),
    source: z.string().nullable().describe('The address that the request came from.'),
    targetId: z.string().nullable(),
    targetName: z.string(),
    before: state,
    after: state,
    changed: z.array(z.string()).nullable().describe('The fields that an update has changed, masked or not.'),
    revision: z.int().nullable().describe('The entries of one change share it.'),
    count: z.int().describe('Equal refusals within 10 s share an entry.'),
  })
  .meta({ id: 'AuditEntry' });

export const auditPageSchema = pageSchema(auditEntrySchema, 'AuditPage');

export const auditQuery = logQuery.extend({
  action: queryText.optional().describe('An action, or its first part, such as `server`.'),
  actor: queryText.optional(),
  target: queryText.optional().describe('An id or a name.'),
});
export const auditExportQuery = auditQuery.omit(WHOLE_LOG).extend(exportQuery.shape);

export type AuditEntry = z.output<typeof auditEntrySchema>;
export type AuditQuery = z.output<typeof auditQuery>;
export type AuditExportQuery = z.output<typeof auditExportQuery>;
