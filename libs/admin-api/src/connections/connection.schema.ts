import { timeSchema } from '@toolway/access';
import { listQuery, pageSchema } from '@toolway/rest';
import { z } from 'zod';

const MAX_VALUE_LENGTH = 16_384;

const value = z
  .string()
  .min(1, 'must not be empty')
  .max(MAX_VALUE_LENGTH, `must be at most ${MAX_VALUE_LENGTH} characters`);

export const valuesSchema = z
  .object({
    headers: z
      .record(
        z.string(),
        z
          .string()
          .trim()
          .pipe(value.regex(/^[ -~]*$/, 'must be one line of ASCII'))
          .nullable(),
      )
      .default({}),
    env: z.record(z.string(), value.regex(/^[^\0]*$/, 'must not contain a NUL character').nullable()).default({}),
  })
  .describe('By the declared names. One that is left out stays as it is, and null removes one.')
  .meta({ id: 'ConnectionValues' });

const signInSchema = z
  .object({
    isSignedIn: z.boolean(),
    issuer: z.string().nullable(),
    scopes: z.array(z.string()),
    wantedScopes: z
      .array(z.string())
      .describe('What the server has asked for beyond those. Sign in again to grant it.'),
  })
  .meta({ id: 'SignInState' });

export const serverSignInSchema = signInSchema
  .extend({
    signedInAt: timeSchema.nullable(),
    redirectUri: z.string().describe('For a client that is registered by hand.'),
  })
  .meta({ id: 'ServerSignIn' });

export const signInRequestSchema = z
  .object({
    returnToConsole: z.boolean().default(false).describe("The browser ends on the server's page of the console."),
  })
  .meta({ id: 'ServerSignInRequest' });

export const signInPageSchema = z
  .object({ url: z.string().describe('For a browser to open, within 15 minutes.') })
  .meta({ id: 'SignInAddress' });

export const callbackSchema = z
  .object({ query: z.string().max(16_384).describe('What the authorization server has sent the browser back with.') })
  .meta({ id: 'ConnectionCallback' });

const CONNECTION_STATES = ['not-connected', 'incomplete', 'connecting', 'connected', 'refused', 'failing'] as const;

export const shownConnectionSchema = z
  .object({
    server: z.string(),
    description: z.string(),
    state: z
      .enum(CONNECTION_STATES)
      .describe(
        '`incomplete`: a value or the sign-in is missing. `refused`: the server does not accept the credential. `failing`: it cannot be used, for whatever cause.',
      ),
    changedAt: timeSchema.nullable(),
    toolCount: z.int().nullable().describe('How many the server offers this user, once that is known.'),
    signIn: signInSchema.nullable().describe('Null unless the server takes an OAuth sign-in.'),
    fields: z.array(
      z.object({
        kind: z.enum(['headers', 'env']),
        name: z.string(),
        description: z.string(),
        required: z.boolean(),
        isSet: z.boolean(),
      }),
    ),
  })
  .meta({ id: 'Connection' });
export const connectionPageSchema = pageSchema(shownConnectionSchema, 'ConnectionPage');
export const connectionsQuery = listQuery('server');

const connectedUserSchema = z
  .object({ username: z.string(), changedAt: timeSchema, isComplete: z.boolean() })
  .meta({ id: 'ConnectedUser' });
export const connectedUserPageSchema = pageSchema(connectedUserSchema, 'ConnectedUserPage');
export const connectedUsersQuery = listQuery('username', 'changedAt');

export type GivenValues = z.output<typeof valuesSchema>;
export type SignInState = z.output<typeof signInSchema>;
export type ServerSignIn = z.output<typeof serverSignInSchema>;
export type SignInRequest = z.output<typeof signInRequestSchema>;
export type ShownConnection = z.output<typeof shownConnectionSchema>;
export type ConnectedUser = z.output<typeof connectedUserSchema>;
