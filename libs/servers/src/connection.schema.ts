import { milliseconds } from '@toolway/settings';
import { z } from 'zod';
import { libraryShape } from './library.schema.ts';

const text = z.string().refine((value) => !value.includes('\0'), 'must not contain a NUL character');
const variableName = z.string().regex(/^[^=\0]+$/, 'is not a variable name');
export const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a header name');
export const headerValue = z.string().regex(/^[^\0\r\n]*$/, 'must be one line');

export const argsSchema = z.array(text).default([]);
export const envSchema = z.record(variableName, text).default({});
export const headersSchema = z.record(headerName, headerValue).default({});

export const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url) && URL.canParse(url);
export const urlSchema = z.string().refine(
  // A variable may stand for any part of the address, so that one can be checked only at launch.
  (url) => /\$[{A-Za-z_]/.test(url) || isWebAddress(url),
  'must be an http:// or https:// address',
);

const program = z.object({
  command: text.min(1, 'must not be empty'),
  args: argsSchema,
  env: envSchema,
  cwd: text.optional(),
  /** Variables of the hub to pass on beyond the standard ones: their names, or `true` for all but its own. */
  inheritEnv: z.union([z.boolean(), z.array(variableName)]).default(false),
});

const shared = {
  /** `${NAME}` and `$NAME` in it are plain text. */
  literal: z.boolean().default(false),
  /** The era in which the server is spoken to. `auto` finds out. */
  protocol: z.enum(['auto', 'legacy', 'modern']).default('auto'),
  /** Whether the server is told that it may put such questions to clients. */
  sampling: z.boolean().default(true),
  elicitation: z.boolean().default(true),
  /** Paths or `file://` URIs, with which a legacy server's `roots/list` is answered. */
  roots: z.array(text.min(1, 'must not be empty')).default([]),
  /** How many calls of clients may run at once. */
  maxConcurrency: z.int('must be a whole number').min(1, 'must be at least 1').optional(),
};

const filled = text.min(1, 'must not be empty');

/** What the hub cannot find out by itself about signing in to a server. Most servers need none of it. */
const oauth = z
  .object({
    grant: z.enum(['authorization_code', 'client_credentials']).default('authorization_code'),
    /** Of a client that has been registered by hand. Without it, the hub registers itself. */
    clientId: filled.optional(),
    clientSecret: filled.optional(),
    /** In PEM, for `private_key_jwt` in place of a secret. */
    privateKey: filled.optional(),
    /** By default, those that the server asks for. */
    scopes: z.array(z.string().regex(/^[!#-[\]-~]+$/, 'is not a scope')).default([]),
    /** The authorization server, whichever the server names. Its metadata may then name another issuer, or omit PKCE. */
    issuer: urlSchema.optional(),
    /** For an authorization server that publishes no metadata. */
    authorizationEndpoint: urlSchema.optional(),
    tokenEndpoint: urlSchema.optional(),
    /** It must lead to the hub's `/oauth/callback`. */
    redirectUri: urlSchema.optional(),
    /** By default, the one that the server names. `none` sends none, for an authorization server that refuses it. */
    resource: filled.optional(),
  })
  .refine(({ clientId, clientSecret, privateKey }) => clientId ?? !(clientSecret ?? privateKey), {
    path: ['clientId'],
    error: 'is required with a secret or a key',
  })
  .refine(({ grant, clientSecret, privateKey }) => grant !== 'client_credentials' || (clientSecret ?? privateKey), {
    path: ['clientSecret'],
    error: 'is required for client credentials, unless there is a "privateKey"',
  });

const MAX_INLINE_LENGTH = 2 * 2 ** 20;

/** What makes a REST service a server. */
const openapi = z
  .object({
    /** Where its description is. */
    url: urlSchema.optional(),
    /** Or the description itself, as an object or as the text of JSON or YAML. */
    schema: z
      .union([z.string(), z.record(z.string(), z.unknown())])
      .refine((given) => JSON.stringify(given).length <= MAX_INLINE_LENGTH, 'is over 2 MiB. Give its "url" instead')
      .optional(),
    /** Each is a tool's name, `tag:<tag>` or `<METHOD> <path>`, in which `*` stands for any text. Empty for all. */
    operations: z.array(filled).default([]),
    exceptOperations: z.array(filled).default([]),
    /** Whether references to other documents are followed. */
    externalRefs: z.boolean().default(false),
    /** For `basic`, the value is `user:password`. Client credentials go in `oauth`. */
    security: z
      .object({
        type: z.enum(['header', 'query', 'cookie', 'basic', 'bearer']),
        name: filled.optional(),
        value: headerValue,
      })
      .refine(
        ({ type, name }) =>
          type === 'basic' || type === 'bearer' || (type === 'query' ? name : headerName.safeParse(name).success),
        {
          path: ['name'],
          error: 'must name the header, parameter or cookie',
        },
      )
      .optional(),
  })
  .refine(({ url, schema }) => (url === undefined) !== (schema === undefined), 'needs one of "url" and "schema"');

const libraryConnection = z.object({ type: z.literal('library'), ...libraryShape, ...shared });

const stdioConnection = z.object({ type: z.literal('stdio'), ...program.shape, ...shared });

const remoteConnection = z
  .object({
    /** `auto` tries Streamable HTTP, then SSE. */
    type: z.enum(['streamable-http', 'sse', 'auto', 'openapi']),
    /** Of a REST service, the base of its paths; without it, the one in its description. */
    url: urlSchema.or(z.literal('')).default(''),
    openapi: openapi.optional(),
    headers: headersSchema,
    oauth: oauth.optional(),
    /** What the hub starts before it connects. With `readyPatterns`, it also waits for a line that holds one of them. */
    managedProcess: program.extend({ readyPatterns: z.array(text.min(1, 'must not be empty')).default([]) }).optional(),
    /** Headers of a client's request that are copied to the server. The hub's own never are. */
    passthroughHeaders: z.array(headerName).default([]),
    enableKeepAlive: z.boolean().default(false),
    keepAliveInterval: milliseconds.default(60_000),
    ...shared,
  })
  .refine(({ type, url }) => type === 'openapi' || url !== '', { path: ['url'], error: 'is required' })
  .refine((given) => (given.type === 'openapi') === (given.openapi !== undefined), {
    path: ['openapi'],
    error: 'goes with the type openapi, and only with that',
  })
  .refine(({ url, managedProcess }) => url !== '' || !managedProcess, {
    path: ['url'],
    error: 'is required with a managed process',
  })
  .refine(({ type, protocol }) => type !== 'sse' || protocol !== 'modern', {
    path: ['protocol'],
    error: 'cannot be modern over SSE, which only the legacy era has',
  });

/** How to reach a server. Variables such as `${TOKEN}` stay as written, and any string may hold a secret. */
export const connectionSchema = z.discriminatedUnion('type', [stdioConnection, remoteConnection, libraryConnection]);

export type Connection = z.output<typeof connectionSchema>;
export type OAuthOptions = z.output<typeof oauth>;
export type OpenApiOptions = z.output<typeof openapi>;
export type LibraryConnection = z.output<typeof libraryConnection>;
export type Program = z.output<typeof program>;
export type StdioConnection = z.output<typeof stdioConnection>;
export type RemoteConnection = z.output<typeof remoteConnection>;

/** Its texts that may hold a placeholder, by the kind of secret that they may be. */
export const OAUTH_TEXTS = {
  plain: ['clientId', 'issuer', 'authorizationEndpoint', 'tokenEndpoint', 'redirectUri', 'resource'],
  secret: ['clientSecret', 'privateKey'],
} as const;

/** With its address and its secret mapped. */
export function mapOpenApi(
  options: OpenApiOptions,
  mapUrl: (url: string) => string,
  mapSecret: (secret: string) => string,
): OpenApiOptions {
  const { url, security } = options;
  return {
    ...options,
    ...(url !== undefined && { url: mapUrl(url) }),
    ...(security && { security: { ...security, value: mapSecret(security.value) } }),
  };
}

export function mapOAuth(
  options: OAuthOptions,
  fields: readonly (typeof OAUTH_TEXTS)[keyof typeof OAUTH_TEXTS][number][],
  map: (text: string, field: (typeof fields)[number]) => string,
): OAuthOptions {
  const mapped = { ...options };
  for (const field of fields) if (options[field] !== undefined) mapped[field] = map(options[field], field);
  return mapped;
}

export const isRemote = (connection: Connection): connection is RemoteConnection =>
  connection.type !== 'stdio' && connection.type !== 'library';

/** What the hub runs for a connection, if anything. */
export const programOf = (connection: Connection): Program | undefined =>
  isRemote(connection) ? connection.managedProcess : connection.type === 'stdio' ? connection : undefined;

export const isManaged = (connection: Connection): boolean =>
  isRemote(connection) && connection.managedProcess !== undefined;
