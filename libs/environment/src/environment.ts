import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { StartupError } from './errors.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** The flags of `toolway start`, as typed. */
export interface StartFlags {
  config?: string;
  port?: string;
  host?: string;
  dataDir?: string;
}

/** Where a config file says that the hub listens. */
export interface FileAddress {
  host?: string | undefined;
  port?: number | undefined;
}

const HUB_SECRETS = /^(TOOLWAY_.*|DATABASE_URL|DB_URL|MCPHUB_DB_URL|ADMIN_PASSWORD|JWT_SECRET)$/i;

/** Whether a variable belongs to the hub alone, and so must reach no server. */
export const isHubVariable = (name: string): boolean => HUB_SECRETS.test(name);

/** Whether a server may inherit a variable. The keys for embeddings and traces reach only one whose `env` names them. */
export const isInheritable = (name: string): boolean =>
  !isHubVariable(name) && !/^(OPENAI_API_KEY|OTEL_EXPORTER_OTLP_(\w+_)?HEADERS)$/i.test(name);

const commaList = z.string().transform((text) => text.split(',').flatMap((item) => item.trim() || []));
const flag = z.stringbool({ error: 'must be true or false' });
const port = z
  .string()
  .refine((text) => /^\d+$/.test(text) && Number(text) <= 65_535, 'must be a port number from 0 to 65535')
  .transform(Number);
const delaySeconds = z
  .string()
  .refine((text) => /^\d+$/.test(text) && Number(text) <= 600, 'must be a number of seconds from 0 to 600')
  .transform(Number);
const webUrl = z
  .url({ protocol: /^https?$/, error: 'must be an address such as https://hub.example.com' })
  .transform((text) => new URL(text));
const basePath = z
  .string()
  .regex(/^[\w.~/-]*$/, 'must be a path such as /hub')
  .transform((text) => `/${text}`.replace(/\/+/g, '/').replace(/\/$/, ''));
const hostName = z
  .string()
  .refine(
    (text) => !text.includes('/') && URL.canParse(`http://${text}`),
    'must be host names, such as hub.example.com',
  )
  .transform((text) => new URL(`http://${text}`).hostname);
const origin = z
  .string()
  .regex(/^[a-z][\w+.-]*:\/\/[^/\s]+\/?$/i, 'must be origins, such as https://app.example.com')
  .transform((text) => text.toLowerCase().replace(/\/$/, ''));
const secretKey = z
  .string()
  .trim()
  .regex(/^[\da-f]{64}$/i, 'must be 64 hex digits; `openssl rand -hex 32` makes one')
  .transform((hex) => Buffer.from(hex, 'hex'));
const proxyAddress = z.union([
  z.ipv4(),
  z.ipv6(),
  z.cidrv4(),
  z.cidrv6(),
  z.enum(['loopback', 'linklocal', 'uniquelocal']),
]);
// No count of hops: that would trust a client that reaches the hub directly.
const trustProxy = z.union([z.stringbool({ truthy: ['true'] }), commaList.pipe(z.array(proxyAddress))], {
  error: "must be true, or the proxies' addresses, such as 10.0.0.0/8",
});

/** What flags and variables say. A flag beats a variable, and an empty variable counts as unset. */
export class Environment {
  readonly host: string;
  readonly port: number;
  /** Empty, or a path with a leading and no trailing slash. */
  readonly basePath: string;
  readonly publicUrl: URL | undefined;
  readonly trustProxy: boolean | string[];
  readonly allowedHosts: readonly string[];
  readonly allowedOrigins: readonly string[];
  /** Extends anonymous access, where that is on, to peers beyond loopback. */
  readonly allowRemoteAnonymous: boolean;
  readonly dataDir: string;
  /** The config file that a flag or variable names. */
  readonly configPath: string | undefined;
  readonly databaseUrl: string | undefined;
  readonly databaseCaFile: string | undefined;
  readonly databaseWaitMs: number;
  /** How long a hub that is told to stop goes on serving, while it says that it is not ready. */
  readonly shutdownDelayMs: number;
  readonly secretKey: Buffer | undefined;
  /** Stays in force until the key is rotated to `secretKey`. */
  readonly previousSecretKey: Buffer | undefined;
  readonly adminPassword: string | undefined;
  readonly jwtSecret: string | undefined;
  readonly metricsToken: string | undefined;
  readonly logLevel: 'debug' | 'info' | 'warn' | 'error' | 'silent' | undefined;
  readonly logFormat: 'json' | 'text' | undefined;
  readonly home: string;
  /** What people call this hub among its replicas. */
  readonly replica: string;
  readonly embeddings: {
    readonly provider: 'local' | 'openai' | 'off' | undefined;
    /** A name on the model hub, or a folder. */
    readonly localModel: string | undefined;
    /** Where downloaded models are kept. */
    readonly modelDir: string;
    readonly modelHub: string;
    readonly openaiBaseUrl: string | undefined;
    readonly openaiKey: string | undefined;
    readonly openaiModel: string | undefined;
  };

  constructor(
    private readonly flags: StartFlags,
    readonly variables: Variables,
    readonly cwd: string = process.cwd(),
    fromFile: FileAddress = {},
  ) {
    const given: Variables = {
      ...variables,
      '--config': flags.config,
      '--port': flags.port,
      '--host': flags.host,
      '--data-dir': flags.dataDir,
    };
    const read = <T>(schema: z.ZodType<T, string>, ...names: string[]): T | undefined => {
      const name = names.find((candidate) => given[candidate]);
      if (name === undefined) return undefined;
      const parsed = schema.safeParse(given[name]);
      if (!parsed.success) throw new StartupError(`${name} ${parsed.error.issues[0]?.message ?? 'is not valid'}.`);
      return parsed.data;
    };
    const oneOf = <const T extends string>(...values: T[]) => z.enum(values, `must be one of ${values.join(', ')}`);
    const path = z.string().transform((text) =>
      resolve(
        cwd,
        text.replace(/^~(?=$|[/\\])/, () => this.home),
      ),
    );

    this.home = read(z.string(), process.platform === 'win32' ? 'USERPROFILE' : 'HOME') ?? homedir();
    this.host = read(z.string().trim(), '--host', 'HOST') ?? fromFile.host ?? '127.0.0.1';
    this.port = read(port, '--port', 'PORT') ?? fromFile.port ?? 3000;
    this.basePath = read(basePath, 'BASE_PATH') ?? '';
    this.publicUrl = read(webUrl, 'PUBLIC_URL');
    this.trustProxy = read(trustProxy, 'TRUST_PROXY') ?? false;
    this.allowedHosts = read(commaList.pipe(z.array(hostName)), 'TOOLWAY_ALLOWED_HOSTS') ?? [];
    this.allowedOrigins = read(commaList.pipe(z.array(origin)), 'TOOLWAY_ALLOWED_ORIGINS') ?? [];
    this.allowRemoteAnonymous = read(flag, 'TOOLWAY_ALLOW_ANONYMOUS') ?? false;
    this.dataDir = read(path, '--data-dir', 'TOOLWAY_DATA_DIR') ?? join(this.home, '.toolway');
    this.configPath = read(path, '--config', 'MCP_HUB_CONFIG_PATH', 'MCPHUB_SETTING_PATH');
    this.databaseUrl = read(z.string().trim(), 'DATABASE_URL', 'DB_URL', 'MCPHUB_DB_URL');
    this.databaseCaFile = read(path, 'TOOLWAY_DATABASE_CA_FILE');
    this.databaseWaitMs =
      1000 * Number(read(z.string().regex(/^\d+$/, 'must be a number of seconds'), 'TOOLWAY_DATABASE_WAIT') ?? 30);
    this.shutdownDelayMs = 1000 * (read(delaySeconds, 'TOOLWAY_SHUTDOWN_DELAY') ?? 0);
    this.secretKey = read(secretKey, 'TOOLWAY_SECRET_KEY');
    this.previousSecretKey = read(secretKey, 'TOOLWAY_PREVIOUS_SECRET_KEY');
    if (this.previousSecretKey && !this.secretKey) {
      throw new StartupError('TOOLWAY_PREVIOUS_SECRET_KEY needs the new key beside it, in TOOLWAY_SECRET_KEY.');
    }
    this.adminPassword = read(
      z.string().refine((text) => Buffer.byteLength(text) <= 72, 'must be at most 72 bytes, the limit of bcrypt'),
      'ADMIN_PASSWORD',
    );
    this.jwtSecret = read(z.string(), 'JWT_SECRET');
    this.metricsToken = read(
      z
        .string()
        .trim()
        .regex(/^[!-~]{16,}$/, 'must be 16 or more ASCII characters with no space; `openssl rand -hex 32` makes one'),
      'TOOLWAY_METRICS_TOKEN',
    );
    this.logLevel = read(oneOf('debug', 'info', 'warn', 'error', 'silent'), 'TOOLWAY_LOG_LEVEL');
    this.logFormat = read(oneOf('json', 'text'), 'TOOLWAY_LOG_FORMAT');
    this.replica =
      read(
        z.string().regex(/^[\w.:@-]{1,100}$/, 'must be up to 100 letters, digits and . : @ - _'),
        'TOOLWAY_REPLICA_NAME',
      ) ?? `${hostname()}:${process.pid}`;
    this.embeddings = {
      provider: read(oneOf('local', 'openai', 'off'), 'TOOLWAY_EMBEDDINGS'),
      localModel: read(z.string().trim(), 'TOOLWAY_EMBEDDING_MODEL'),
      modelDir: read(path, 'TOOLWAY_MODEL_DIR') ?? join(this.dataDir, 'models'),
      // Other programs read these too, so a bad value is a fault of the provider that uses it, not of start-up.
      modelHub: read(z.string().trim(), 'HF_ENDPOINT') ?? 'https://huggingface.co',
      openaiBaseUrl: read(z.string().trim(), 'OPENAI_API_BASE_URL'),
      openaiKey: read(z.string().trim(), 'OPENAI_API_KEY'),
      openaiModel: read(z.string().trim(), 'EMBEDDING_MODEL'),
    };
  }

  /** The same, listening where a config file says unless a flag or variable names a host or port. */
  withAddress(fromFile: FileAddress): Environment {
    return new Environment(this.flags, this.variables, this.cwd, fromFile);
  }

  /** The hub's path as clients see it, which a proxy may have stripped. Empty, or with no trailing slash. */
  get publicPath(): string {
    return this.publicUrl?.pathname.replace(/\/+$/, '') || this.basePath;
  }

  /** The hub's address as the sender of a request knows it, with no slash at its end. */
  addressFor({ protocol, host }: { protocol: string; host: string }): string {
    return (this.publicUrl?.origin ?? `${protocol}://${host}`) + this.publicPath;
  }
}
