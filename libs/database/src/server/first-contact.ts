import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, StartupError, type Logger } from '@toolway/environment';
import pg from 'pg';
import type { Address, Transport } from './address.ts';

export const CONNECT_MS = 10_000;
const SHORTEST_ATTEMPT_MS = 3000;
const RETRY_MS = 500;

/** SQLSTATEs of a server that is starting, stopping or full, or of a pooler that cannot reach it. */
const NOT_NOW = /^(57P0[123]|53|08)/;
const NO_SUCH_DATABASE = '3D000';

type FailureKind = 'unreachable' | 'tls' | 'login' | 'database';
interface Failure {
  kind: FailureKind;
  cause: string;
}

export interface ContactOptions {
  waitMs: number;
  logger: Logger;
  /** The setting that holds the URL. */
  setting: string;
  /** Ends the message of any failure. */
  alternative: string;
}

/** Waits for the server, and returns the first transport over which it lets us in. */
export async function makeFirstContact(address: Address, options: ContactOptions): Promise<Transport> {
  const deadline = performance.now() + options.waitMs;
  for (let round = 0; ; round++) {
    const failures: Failure[] = [];
    for (const ssl of address.transports) {
      const timeout = Math.min(CONNECT_MS, Math.max(SHORTEST_ATTEMPT_MS, deadline - performance.now()));
      const failure = await attempt({ ...address.config, ssl, connectionTimeoutMillis: timeout });
      if (!failure) return ssl;
      failures.push(failure);
      // Only a refusal that TLS, or the lack of it, may have caused is a reason to try the other way.
      if (failure.kind === 'unreachable' || failure.kind === 'database') break;
    }

    const failure = mostTelling(failures);
    if (failure.kind !== 'unreachable' || performance.now() >= deadline) {
      throw new StartupError(explain(failure, address.label, options) + options.alternative);
    }
    if (round === 0) {
      options.logger.warn(
        { database: address.label, cause: failure.cause },
        `Waiting up to ${options.waitMs / 1000} s for the database`,
      );
    }
    await sleep(RETRY_MS);
  }
}

function mostTelling(failures: Failure[]): Failure {
  const order: FailureKind[] = ['unreachable', 'database', 'login', 'tls'];
  return failures.reduce((best, next) => (order.indexOf(next.kind) < order.indexOf(best.kind) ? next : best));
}

async function attempt(config: pg.ClientConfig): Promise<Failure | undefined> {
  let client: pg.Client | undefined;
  try {
    // Errors reach us through connect(); the event would be fatal without a listener.
    client = new pg.Client(config).on('error', () => undefined);
    await client.connect();
    void client.end();
    return undefined;
  } catch (error) {
    client?.connection.stream.destroy();
    return { kind: classify(error, Boolean(config.ssl)), cause: describeError(error) };
  }
}

function classify(error: unknown, usedTls: boolean): FailureKind {
  const { code = '', message = '', syscall } = error as Partial<NodeJS.ErrnoException>;
  if (error instanceof pg.DatabaseError) {
    if (code === NO_SUCH_DATABASE) return 'database';
    return NOT_NOW.test(code) ? 'unreachable' : 'login';
  }
  // `pg` gives its own errors no code.
  if (/SASL|password/.test(message)) return 'login';
  const isNetwork = syscall !== undefined || /^E[A-Z]+$/.test(code) || /timeout|terminated/.test(message);
  return usedTls && !isNetwork ? 'tls' : 'unreachable';
}

function explain({ kind, cause }: Failure, label: string, { setting, waitMs }: ContactOptions): string {
  switch (kind) {
    case 'unreachable':
      return `Cannot reach the database ${label} after ${waitMs / 1000} s (${cause}). Check that it is running and that ${setting} is right; TOOLWAY_DATABASE_WAIT sets the seconds to wait.`;
    case 'tls':
      return `TLS to the database ${label} failed (${cause}). Name its CA's certificate in TOOLWAY_DATABASE_CA_FILE and use the host name that the server's certificate has, or change sslmode in ${setting}.`;
    case 'login':
      return `The database ${label} refused the login (${cause}). Check the user, password and sslmode in ${setting}.`;
    case 'database':
      return `Cannot open the database ${label} (${cause}). Create it with CREATE DATABASE, or correct its name in ${setting}.`;
  }
}
