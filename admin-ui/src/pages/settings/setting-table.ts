import type { Settings } from '../../api';

export type SettingName = Exclude<keyof Settings, 'etag'>;

export const SECTIONS = [
  'routing',
  'sessions',
  'search',
  'servers',
  'retention',
  'limits',
  'sso',
  'oauth',
  'issuer',
  'console',
  'file',
] as const;
type Section = (typeof SECTIONS)[number];

/** How many of the API's units each shown unit has. */
export const UNITS = {
  count: 1,
  ms: 1,
  seconds: 1000,
  minutes: 60_000,
  days: 1,
  daysOfMs: 86_400_000,
  mebibytes: 2 ** 20,
};

export interface Setting {
  section: Section;
  input: 'toggle' | 'text' | 'secret' | 'lines' | 'grant' | keyof typeof UNITS | readonly string[];
  /** The providers of embeddings that it is for. */
  providers?: readonly Settings['smartRouting.embeddingProvider'][];
}

const OPENAI = ['auto', 'openai'] as const;
const AZURE = ['azure_openai'] as const;
const REMOTE = ['openai', 'azure_openai'] as const;

/** Each setting, in the order shown. The compiler notices one that is missing. */
export const SETTINGS: Record<SettingName, Setting> = {
  'routing.enableGlobalRoute': { section: 'routing', input: 'toggle' },
  'routing.globalMode': { section: 'routing', input: ['all', 'smart', 'browse'] },
  'routing.enableGroupNameRoute': { section: 'routing', input: 'toggle' },
  'routing.enableBearerAuth': { section: 'routing', input: 'toggle' },
  'routing.anonymousGrant': { section: 'routing', input: 'grant' },
  'routing.bearerAuthHeaderName': { section: 'routing', input: 'text' },
  'routing.allowedNetworks': { section: 'routing', input: 'lines' },
  nameSeparator: { section: 'routing', input: 'text' },
  maxNameLength: { section: 'routing', input: 'count' },
  'sessions.defaultMode': { section: 'sessions', input: ['stateful', 'stateless'] },
  'sessions.idleTimeoutMs': { section: 'sessions', input: 'minutes' },
  'sessions.statefulUserAgents': { section: 'sessions', input: 'lines' },
  'sessions.statelessUserAgents': { section: 'sessions', input: 'lines' },
  'smartRouting.enabled': { section: 'search', input: 'toggle' },
  'smartRouting.embeddingProvider': { section: 'search', input: ['auto', 'local', 'openai', 'azure_openai'] },
  'smartRouting.openaiApiBaseUrl': { section: 'search', input: 'text', providers: OPENAI },
  'smartRouting.openaiApiKey': { section: 'search', input: 'secret', providers: OPENAI },
  'smartRouting.openaiApiEmbeddingModel': { section: 'search', input: 'text', providers: OPENAI },
  'smartRouting.azureOpenaiEndpoint': { section: 'search', input: 'text', providers: AZURE },
  'smartRouting.azureOpenaiApiKey': { section: 'search', input: 'secret', providers: AZURE },
  'smartRouting.azureOpenaiApiVersion': { section: 'search', input: 'text', providers: AZURE },
  'smartRouting.azureOpenaiEmbeddingModel': { section: 'search', input: 'text', providers: AZURE },
  'smartRouting.azureOpenaiEmbeddingDeployment': { section: 'search', input: 'text', providers: AZURE },
  'smartRouting.embeddingDimensions': { section: 'search', input: 'count', providers: REMOTE },
  'smartRouting.embeddingEncodingFormat': { section: 'search', input: ['auto', 'base64', 'float'], providers: REMOTE },
  'smartRouting.embeddingMaxTokens': { section: 'search', input: 'count', providers: REMOTE },
  'smartRouting.basePacingDelayMs': { section: 'search', input: 'ms', providers: REMOTE },
  'smartRouting.serverDescriptionMode': { section: 'search', input: ['names', 'full'] },
  'smartRouting.progressiveDisclosure': { section: 'search', input: 'toggle' },
  'install.npmRegistry': { section: 'servers', input: 'text' },
  'install.pythonIndexUrl': { section: 'servers', input: 'text' },
  'registry.url': { section: 'servers', input: 'text' },
  'registry.token': { section: 'servers', input: 'secret' },
  'servers.startConcurrency': { section: 'servers', input: 'count' },
  'servers.probeIntervalMs': { section: 'servers', input: 'seconds' },
  'servers.probeTimeoutMs': { section: 'servers', input: 'seconds' },
  'servers.drainTimeoutMs': { section: 'servers', input: 'seconds' },
  'servers.sampleIntervalMs': { section: 'servers', input: 'seconds' },
  'calls.retentionDays': { section: 'retention', input: 'days' },
  'audit.retentionDays': { section: 'retention', input: 'days' },
  'calls.storePayloads': { section: 'retention', input: 'toggle' },
  'logging.level': { section: 'retention', input: ['debug', 'info', 'warn', 'error'] },
  'rateLimit.maxRequests': { section: 'limits', input: 'count' },
  'rateLimit.windowMs': { section: 'limits', input: 'seconds' },
  'calls.timeoutMs': { section: 'limits', input: 'seconds' },
  'calls.questionTimeoutMs': { section: 'limits', input: 'seconds' },
  'calls.listWaitMs': { section: 'limits', input: 'seconds' },
  'calls.shutdownGraceMs': { section: 'limits', input: 'seconds' },
  'limits.sessions': { section: 'limits', input: 'count' },
  'limits.unwrittenCalls': { section: 'limits', input: 'count' },
  'limits.jsonDepth': { section: 'limits', input: 'count' },
  'limits.requestBytes': { section: 'limits', input: 'mebibytes' },
  'limits.upstreamMessageBytes': { section: 'limits', input: 'mebibytes' },
  'sso.enabled': { section: 'sso', input: 'toggle' },
  'sso.issuer': { section: 'sso', input: 'text' },
  'sso.name': { section: 'sso', input: 'text' },
  'sso.clientId': { section: 'sso', input: 'text' },
  'sso.clientSecret': { section: 'sso', input: 'secret' },
  'sso.scopes': { section: 'sso', input: 'lines' },
  'sso.prompt': { section: 'sso', input: 'text' },
  'sso.subjectClaim': { section: 'sso', input: 'text' },
  'sso.usernameClaim': { section: 'sso', input: 'text' },
  'sso.groupsClaim': { section: 'sso', input: 'text' },
  'sso.createUsers': { section: 'sso', input: 'toggle' },
  'sso.allowedGroups': { section: 'sso', input: 'lines' },
  'sso.adminGroups': { section: 'sso', input: 'lines' },
  'sso.operatorGroups': { section: 'sso', input: 'lines' },
  'sso.auditorGroups': { section: 'sso', input: 'lines' },
  'signIn.passwords': { section: 'sso', input: 'toggle' },
  'oauthServer.enabled': { section: 'oauth', input: 'toggle' },
  'oauthServer.dynamicRegistration': { section: 'oauth', input: 'toggle' },
  'oauthServer.metadataDocuments': { section: 'oauth', input: 'toggle' },
  'oauthServer.accessTokenLifetimeMs': { section: 'oauth', input: 'minutes' },
  'oauthServer.refreshTokenLifetimeMs': { section: 'oauth', input: 'daysOfMs' },
  'oauthServer.authorizationLifetimeMs': { section: 'oauth', input: 'daysOfMs' },
  'oauthServer.maxClients': { section: 'oauth', input: 'count' },
  'oauth.privateNetworks': { section: 'oauth', input: 'lines' },
  'oauth.clientMetadataUrl': { section: 'oauth', input: 'text' },
  'tokenIssuer.enabled': { section: 'issuer', input: 'toggle' },
  'tokenIssuer.issuer': { section: 'issuer', input: 'text' },
  'tokenIssuer.subjectClaim': { section: 'issuer', input: 'text' },
  'tokenIssuer.audiences': { section: 'issuer', input: 'lines' },
  'tokenIssuer.scopes': { section: 'issuer', input: 'lines' },
  'tokenIssuer.groupsClaim': { section: 'issuer', input: 'text' },
  'signIn.lifetimeMs': { section: 'console', input: 'minutes' },
  'signIn.tokenLifetimeMs': { section: 'console', input: 'minutes' },
  detectLanguage: { section: 'console', input: 'toggle' },
  language: { section: 'console', input: ['en', 'zh'] },
};

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const unitOf = ({ input }: Setting): keyof typeof UNITS | undefined =>
  typeof input === 'string' && input in UNITS ? (input as keyof typeof UNITS) : undefined;
