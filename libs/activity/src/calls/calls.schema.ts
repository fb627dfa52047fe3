import { timeSchema } from '@toolway/access';
import { exportQuery, flag, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';
import { CALL_KINDS, OUTCOMES } from '../call.entity.ts';
import { logQuery, WHOLE_LOG } from '../log-query.ts';

const payload = z
  .string()
  .nullable()
  .optional()
  .describe('With `payloads=true`: its JSON text, cut at 64,000 characters.');

export const callSchema = z
  .object({
    id: z.string(),
    at: timeSchema,
    durationMs: z.number(),
    outcome: z.enum(OUTCOMES),
    errorCode: z
      .int()
      .nullable()
      .describe("Of the JSON-RPC error that it ended in: its server's, or one of the hub's."),
    principalId: z.string().describe('The id of its key, or of the user who called through this API.'),
    principalName: z.string(),
    username: z.string().nullable(),
    endpoint: z.string(),
    serverId: z.string().nullable(),
    serverName: z.string().nullable(),
    instanceId: z.string().nullable(),
    kind: z.enum(CALL_KINDS),
    name: z.string(),
    request: payload,
    response: payload,
  })
  .meta({ id: 'Call' });

export const callPageSchema = pageSchema(callSchema, 'CallPage');

const idOrName = queryText.optional().describe('Its id, or its name at the time of the call.');

export const callsQuery = logQuery.extend({
  user: queryText.optional().describe('An id or a username.'),
  key: idOrName,
  server: idOrName,
  tool: queryText.optional().describe("The server's own name for a tool or prompt, or a resource's URI."),
  kind: z.enum(CALL_KINDS).optional(),
  outcome: z
    .enum([...OUTCOMES, 'failed'])
    .optional()
    .describe('`failed` is any that counts as an error.'),
  payloads: flag.default(false).describe('For admins: adds the stored requests and responses.'),
});
export const callsExportQuery = callsQuery.omit(WHOLE_LOG).extend(exportQuery.shape);

export type LoggedCall = z.output<typeof callSchema>;
export type CallsQuery = z.output<typeof callsQuery>;
export type CallsExportQuery = z.output<typeof callsExportQuery>;
