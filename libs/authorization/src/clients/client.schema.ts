import { timeSchema } from '@toolway/access';
import { listQuery, pageSchema } from '@toolway/rest';
import { labelSchema } from '@toolway/servers';
import { z } from 'zod';

export const clientFormSchema = z
  .object({
    name: labelSchema,
    redirectUris: z.array(z.string().max(2000)).min(1, 'must not be empty').max(20),
    hasSecret: z.boolean().default(true).describe('Without one, the client is public, as desktop programs are.'),
  })
  .meta({ id: 'OAuthClientForm' });

export const shownClientSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    redirectUris: z.array(z.string()),
    hasSecret: z.boolean(),
    secret: z.string().optional().describe('Shown once, when it is made.'),
    isPreset: z.boolean().describe('An admin has added it. The others have registered themselves.'),
    authorizations: z.int(),
    createdAt: timeSchema,
  })
  .meta({ id: 'OAuthClient' });
export const clientPageSchema = pageSchema(shownClientSchema, 'OAuthClientPage');
export const clientsQuery = listQuery('-createdAt', 'name');

export type ClientForm = z.output<typeof clientFormSchema>;
export type ShownClient = z.output<typeof shownClientSchema>;
