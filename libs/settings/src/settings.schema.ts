import { GRANT_ALL, grantSchema } from '@toolway/access';
import { z } from 'zod';

const MIB = 1024 * 1024;

/** A time that a timer can hold. */
export const milliseconds = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

/** `all` lists every tool; `smart` and `browse` list tools that lead to the others. */
export const modeSchema = z.enum(['all', 'smart', 'browse']);
export type Mode = z.output<typeof modeSchema>;

export const LANGUAGES = ['en', 'zh'] as const;
export type Language = (typeof LANGUAGES)[number];

// V8 cannot hold a string of 512 MiB.
const messageBytes = z
  .int()
  .min(1024)
  .max(256 * MIB);
const address = z.union([z.literal(''), z.url({ protocol: /^https?$/ })], 'must be empty or an http(s) address');
const text = z.string().trim().max(4096);
const days = z.int().min(1).max(36_500);
const network = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], 'must be an IP address or a CIDR range');
const userAgents = z.array(z.string().min(1)).default([]);
const words = z.array(text.min(1)).max(1000);
const claim = text.min(1);
const DAY_MS = 86_400_000;
const lifetime = z
  .int()
  .min(1000)
  .max(3650 * DAY_MS);
const issuer = address.refine(
  (url) => /^(https:|$|http:\/\/(localhost|127(\.\d+){3}|\[::1])(:\d+)?(\/|$))/i.test(url),
  'must be an https address, unless it is on this machine',
);

/** Every setting, with its default. docs/configuration.md explains each. */
export const settingsSchema = z.strictObject({
  'routing.enableGlobalRoute': z.boolean().default(true),
  'routing.enableGroupNameRoute': z.boolean().default(true),
  'routing.enableBearerAuth': z.boolean().default(true),
  'routing.bearerAuthHeaderName': z
    .string()
    .regex(/^[\w-]+$/, 'must be a header name')
    .default('Authorization'),
  'routing.anonymousGrant': grantSchema.default(GRANT_ALL),
  'routing.globalMode': modeSchema.default('all'),
  'routing.allowedNetworks': z.array(network).default([]),
  nameSeparator: z
    .string()
    .regex(/^[\w.-]{1,4}$/, 'must be 1 to 4 letters, digits, "_", "-" or "."')
    .default('-'),
  maxNameLength: z.int().min(24).max(128).default(64),
  'install.npmRegistry': address.default(''),
  'install.pythonIndexUrl': address.default(''),
  'registry.url': address
    .refine((url) => !/\/\/[^/]*@|\?/.test(url), 'must have no credentials and no query. Use registry.token')
    .default('https://registry.modelcontextprotocol.io'),
  'registry.token': text.regex(/^[!-~]*$/, 'must be one word of ASCII').default(''),
  'smartRouting.enabled': z.boolean().default(true),
  'smartRouting.embeddingProvider': z.enum(['auto', 'local', 'openai', 'azure_openai']).default('auto'),
  'smartRouting.openaiApiBaseUrl': address.default(''),
  'smartRouting.openaiApiKey': text.default(''),
  'smartRouting.openaiApiEmbeddingModel': text.min(1).default('text-embedding-3-small'),
  'smartRouting.embeddingDimensions': z.int().min(0).max(16_000).default(0),
  'smartRouting.embeddingEncodingFormat': z.enum(['auto', 'base64', 'float']).default('auto'),
  'smartRouting.embeddingMaxTokens': z.int().min(0).default(0),
  'smartRouting.basePacingDelayMs': z.int().min(0).max(600_000).default(0),
  'smartRouting.azureOpenaiEndpoint': address.default(''),
  'smartRouting.azureOpenaiApiKey': text.default(''),
  'smartRouting.azureOpenaiApiVersion': text.min(1).default('2024-02-15-preview'),
  'smartRouting.azureOpenaiEmbeddingDeployment': text.default(''),
  'smartRouting.azureOpenaiEmbeddingModel': text.min(1).default('text-embedding-3-small'),
  'smartRouting.progressiveDisclosure': z.boolean().default(false),
  'smartRouting.serverDescriptionMode': z.enum(['names', 'full']).default('names'),
  'sessions.defaultMode': z.enum(['stateful', 'stateless']).default('stateful'),
  'sessions.statefulUserAgents': userAgents,
  'sessions.statelessUserAgents': userAgents,
  'sessions.idleTimeoutMs': milliseconds.default(30 * 60_000),
  'servers.probeIntervalMs': milliseconds.default(15_000),
  'servers.probeTimeoutMs': milliseconds.default(5000),
  'servers.drainTimeoutMs': z.int().min(0).max(3_600_000).default(60_000),
  'servers.startConcurrency': z.int().min(1).max(1000).default(8),
  'servers.sampleIntervalMs': milliseconds.min(100).default(10_000),
  'limits.sessions': z.int().min(1).default(10_000),
  'limits.unwrittenCalls': z.int().min(100).max(10_000_000).default(200_000),
  'limits.requestBytes': messageBytes.default(16 * MIB),
  'limits.upstreamMessageBytes': messageBytes.default(64 * MIB),
  'limits.jsonDepth': z.int().min(8).max(2048).default(256),
  'rateLimit.maxRequests': z.int().min(0).max(1e9).default(0),
  'rateLimit.windowMs': milliseconds.default(60_000),
  'calls.timeoutMs': milliseconds.default(60_000),
  'calls.questionTimeoutMs': milliseconds.default(10 * 60_000),
  'calls.listWaitMs': z.int().min(0).max(60_000).default(3000),
  'calls.shutdownGraceMs': z.int().min(0).max(600_000).default(10_000),
  'calls.retentionDays': days.default(30),
  'calls.storePayloads': z.boolean().default(false),
  'audit.retentionDays': days.default(365),
  'signIn.tokenLifetimeMs': milliseconds.min(1000).default(15 * 60_000),
  'signIn.lifetimeMs': milliseconds.min(1000).default(12 * 3_600_000),
  'signIn.passwords': z.boolean().default(true),
  'sso.enabled': z.boolean().default(false),
  'sso.name': text.max(100).default(''),
  'sso.issuer': issuer.default(''),
  'sso.clientId': text.default(''),
  'sso.clientSecret': text.default(''),
  'sso.scopes': words.default(['openid', 'profile', 'email']),
  'sso.prompt': text.default(''),
  'sso.createUsers': z.boolean().default(false),
  'sso.subjectClaim': claim.default('sub'),
  'sso.usernameClaim': claim.default('preferred_username'),
  'sso.groupsClaim': claim.default('groups'),
  'sso.allowedGroups': words.default([]),
  'sso.adminGroups': words.default([]),
  'sso.operatorGroups': words.default([]),
  'sso.auditorGroups': words.default([]),
  'oauthServer.enabled': z.boolean().default(false),
  'oauthServer.accessTokenLifetimeMs': lifetime.default(3_600_000),
  'oauthServer.refreshTokenLifetimeMs': lifetime.default(14 * DAY_MS),
  'oauthServer.authorizationLifetimeMs': lifetime.default(90 * DAY_MS),
  'oauthServer.dynamicRegistration': z.boolean().default(true),
  'oauthServer.metadataDocuments': z.boolean().default(true),
  'oauthServer.maxClients': z.int().min(1).max(1_000_000).default(10_000),
  'tokenIssuer.enabled': z.boolean().default(false),
  'tokenIssuer.issuer': issuer.default(''),
  'tokenIssuer.audiences': words.default([]),
  'tokenIssuer.scopes': z
    .array(z.string().regex(/^[!#-[\]-~]{1,200}$/, 'is not a scope'))
    .max(20)
    .default([]),
  'tokenIssuer.subjectClaim': claim.default('sub'),
  'tokenIssuer.groupsClaim': claim.default('groups'),
  'oauth.privateNetworks': z.array(network).default([]),
  'oauth.clientMetadataUrl': z
    .union([z.literal(''), z.url({ protocol: /^https$/ })], 'must be empty or an https address')
    .default(''),
  'logging.level': z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  language: z.enum(LANGUAGES).default('en'),
  detectLanguage: z.boolean().default(true),
});

export type Settings = Readonly<z.output<typeof settingsSchema>>;
export type SettingKey = keyof Settings;

export const DEFAULT_SETTINGS: Settings = settingsSchema.parse({});

/** Settings whose values may hold credentials. */
export const SECRET_SETTINGS: ReadonlySet<SettingKey> = new Set([
  'install.npmRegistry',
  'install.pythonIndexUrl',
  'registry.token',
  'smartRouting.openaiApiBaseUrl',
  'smartRouting.openaiApiKey',
  'smartRouting.azureOpenaiEndpoint',
  'smartRouting.azureOpenaiApiKey',
  'sso.clientSecret',
]);
