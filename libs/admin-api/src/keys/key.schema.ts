import { timeSchema } from '@toolway/access';
import { KEY_STATES, keySchema } from '@toolway/auth';
import { listQuery, pageSchema, patchOf, queryText } from '@toolway/rest';
import { z } from 'zod';
import { grantFormSchema } from '../editing/grant-form.ts';
import { refSchema, stampShape } from '../editing/schemas.ts';

const MAX_OVERLAP_MS = 90 * 86_400_000;

export const keyFormSchema = keySchema
  .pick({ name: true, enabled: true, expiresAt: true, limits: true })
  .extend({
    owner: refSchema
      .nullish()
      .describe(
        'A username or an id; it cannot be changed. An admin who gives none makes a service key, and anyone else a key of their own.',
      ),
    grant: grantFormSchema.describe('A key with an owner reaches no more than its owner, whatever this says.'),
  })
  .meta({ id: 'KeyForm' });
export const keyPutSchema = keyFormSchema.partial({ name: true }).meta({ id: 'KeyPut' });
export const keyPatchSchema = patchOf(keyFormSchema).meta({ id: 'KeyPatch' });

export const rotationSchema = z
  .object({ overlapMs: z.int().min(0).max(MAX_OVERLAP_MS).default(0).describe('How long the old token still counts.') })
  .meta({ id: 'KeyRotation' });

export const shownKeySchema = keyFormSchema
  .extend({
    ...stampShape,
    owner: z.string().nullable(),
    state: z.enum(KEY_STATES),
    token: z.string().optional().describe('Shown once, when it is made.'),
    tokenPrefix: z.string().nullable(),
    previousTokenExpiresAt: timeSchema.nullable(),
    lastUsedAt: timeSchema.nullable(),
  })
  .meta({ id: 'Key' });
export const keyPageSchema = pageSchema(shownKeySchema, 'KeyPage');

export const keysQuery = listQuery('name', 'owner', 'expiresAt', 'lastUsedAt').extend({
  owner: queryText.optional(),
  state: z.enum(KEY_STATES).optional(),
});

export type KeyForm = z.output<typeof keyFormSchema>;
export type ShownKey = z.output<typeof shownKeySchema>;
export type KeysQuery = z.output<typeof keysQuery>;
export type Rotation = z.output<typeof rotationSchema>;
