import { timeSchema } from '@toolway/access';
import { apiTokenSchema } from '@toolway/auth';
import { listQuery, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';
import { refSchema } from '../editing/schemas.ts';

const fields = apiTokenSchema.pick({ name: true, role: true, expiresAt: true });

export const tokenFormSchema = fields
  .extend({ owner: refSchema.optional().describe('A username or an id. By default, whoever asks.') })
  .meta({ id: 'TokenForm' });

export const shownTokenSchema = fields
  .extend({
    id: z.string(),
    owner: z.string(),
    token: z.string().optional().describe('Shown once, when it is made.'),
    tokenPrefix: z.string(),
    lastUsedAt: timeSchema.nullable(),
  })
  .meta({ id: 'Token' });
export const tokenPageSchema = pageSchema(shownTokenSchema, 'TokenPage');
export const tokensQuery = listQuery('name', 'expiresAt', 'lastUsedAt').extend({ owner: queryText.optional() });

export type TokenForm = z.output<typeof tokenFormSchema>;
export type ShownToken = z.output<typeof shownTokenSchema>;
export type TokensQuery = z.output<typeof tokensQuery>;
