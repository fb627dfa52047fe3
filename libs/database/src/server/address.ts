import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import { describeError, StartupError, type Environment } from '@toolway/environment';
import type { ClientConfig } from 'pg';
import { parseIntoClientConfig } from 'pg-connection-string';

export interface Address {
  /** For people: no password and no parameters. */
  label: string;
  config: ClientConfig;
  /** The ways to connect that `sslmode` allows, in the order to try them. */
  transports: Transport[];
}

/** False is a connection without TLS. */
export type Transport = ConnectionOptions | false;

const TLS_PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'uselibpqcompat'];
/** The marks of a password whose `#`, `/` or `?` is not escaped. Part of it would pass for a host and be printed. */
const SPLIT_PASSWORD = /#|^[^/]*\/\/[^/?]*(\/[^?]*@|\?.*@)/;

/** Reads a PostgreSQL URL. `setting` names where it came from. */
export function parseAddress(url: string, setting: string, environment: Environment): Address {
  const malformed = new StartupError(
    `${setting} is not a PostgreSQL URL. Write it as postgres://user:password@host:5432/database, and percent-encode any of / ? # @ % in the password.`,
  );
  if (!/^postgres(ql)?:\/\//i.test(url) || SPLIT_PASSWORD.test(url)) throw malformed;

  // `pg` gives the TLS parameters meanings of its own, so it never sees them.
  const [location = '', ...query] = url.split('?');
  const parameters = new URLSearchParams(query.join('?'));
  const others = new URLSearchParams([...parameters].filter(([name]) => !TLS_PARAMETERS.includes(name)));
  let config: ClientConfig;
  try {
    config = parseIntoClientConfig(`${location}?${others.toString()}`);
  } catch {
    throw malformed;
  }

  const { variables } = environment;
  const host = config.host || variables.PGHOST || 'localhost';
  const port = config.port ?? Number(variables.PGPORT || 5432);
  if (!(port >= 1 && port <= 65_535)) throw malformed;
  const user = config.user ? `${config.user}@` : '';
  return {
    label: `${user}${host.includes(':') ? `[${host}]` : host}:${port}/${config.database ?? ''}`,
    config: { ...config, host, port },
    transports: host.startsWith('/') ? [false] : transportsFor(parameters, environment),
  };
}

/** https://www.postgresql.org/docs/current/libpq-ssl.html */
function transportsFor(parameters: URLSearchParams, { variables, databaseCaFile, cwd }: Environment): Transport[] {
  const read = (path: string | null | undefined, what: string) => {
    try {
      return path ? readFileSync(resolve(cwd, path), 'utf8') : undefined;
    } catch (error) {
      throw new StartupError(`Cannot read the database's ${what} (${describeError(error)}). Correct its path.`);
    }
  };
  const caFile = parameters.get('sslrootcert') || databaseCaFile || variables.PGSSLROOTCERT;
  const expectsProof = Boolean(caFile) || ['true', '1'].includes(parameters.get('ssl') ?? '');
  const mode = parameters.get('sslmode') || variables.PGSSLMODE || (expectsProof ? 'verify-full' : 'prefer');
  if (mode === 'disable') return [false];

  const verified: ConnectionOptions = {
    ca: caFile === 'system' ? undefined : read(caFile, 'CA file'),
    cert: read(parameters.get('sslcert'), 'client certificate'),
    key: read(parameters.get('sslkey'), 'client key'),
    rejectUnauthorized: true,
  };
  // Node skips what it cannot read, and the failure would be blamed on the server's certificate.
  if (caFile && verified.ca !== undefined && !verified.ca.includes('CERTIFICATE-----')) {
    throw new StartupError(
      `The database's CA file ${caFile} holds no certificate in PEM form. Convert a DER file with: openssl x509 -inform der -in FILE`,
    );
  }
  const anyHost = { ...verified, checkServerIdentity: () => undefined };
  const unverified = { ...verified, rejectUnauthorized: false };
  // A public CA signs for anyone, so its signature proves nothing without the host name.
  const asFarAsKnown = caFile === 'system' ? verified : caFile ? anyHost : unverified;

  switch (mode) {
    case 'allow':
      return [false, asFarAsKnown];
    case 'prefer':
      return [asFarAsKnown, false];
    case 'require':
      return [asFarAsKnown];
    // Not libpq's, but found in URLs written for other Node programs.
    case 'no-verify':
      return [unverified];
    case 'verify-ca':
      if (verified.ca !== undefined) return [anyHost];
      throw new StartupError(
        'sslmode=verify-ca needs a CA file. Name it in TOOLWAY_DATABASE_CA_FILE, or use sslmode=verify-full.',
      );
    case 'verify-full':
      return [verified];
    default:
      throw new StartupError('sslmode must be one of disable, allow, prefer, require, verify-ca, verify-full.');
  }
}
