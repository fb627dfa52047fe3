import { timeSchema } from '@toolway/access';
import { listQuery, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';

const shownAuthorizationSchema = z
  .object({
    id: z.string(),
    username: z.string(),
    clientId: z.string(),
    clientName: z.string().describe('As the client names itself.'),
    endpoint: z.string().nullable().describe('What follows `/mcp/` now. Null once its group or server is gone.'),
    createdAt: timeSchema,
    expiresAt: timeSchema.describe('Unless the client renews its token before.'),
    lastUsedAt: timeSchema.nullable(),
  })
  .meta({ id: 'Authorization' });
export const authorizationPageSchema = pageSchema(shownAuthorizationSchema, 'AuthorizationPage');
export const authorizationsQuery = listQuery('-createdAt', 'clientName', 'lastUsedAt').extend({
  user: queryText.optional().describe('A username or an id.'),
  clientId: queryText.optional(),
});

export type ShownAuthorization = z.output<typeof shownAuthorizationSchema>;
export type AuthorizationsQuery = z.output<typeof authorizationsQuery>;
