import { Socket } from 'node:net';
import { describeError, isHubVariable, type Environment, type Logger } from '@toolway/environment';
import type { ClientConfig } from 'pg';
import type { Backend } from '../backend.ts';
import { OutageError } from '../outage.ts';
import { parseAddress } from './address.ts';
import { CONNECT_MS, makeFirstContact } from './first-contact.ts';
import { keepListening } from './listener.ts';
import { keepWatch } from './watchdog.ts';

export type UrlSource = 'environment' | 'file';

const POOL_SIZE = 7;
const RESERVED_CONNECTIONS = 3;
const KEEP_ALIVE_MS = 15_000;

/** The setting that holds the URL, and how to do without a server. */
function describeSource(url: string, urlSource: UrlSource, { variables }: Environment) {
  const instead = ' To use the embedded database instead,';
  if (urlSource === 'file') {
    return {
      setting: 'smartRouting.dbUrl',
      alternative: `${instead} set smartRouting.dbUrl to "" in the config file.`,
    };
  }
  const holders = Object.keys(variables).filter((name) => isHubVariable(name) && variables[name]?.trim() === url);
  const setting = holders.join(' and ') || 'DATABASE_URL';
  return { setting, alternative: `${instead} unset ${setting}.` };
}

export async function openServer(
  url: string,
  urlSource: UrlSource,
  environment: Environment,
  logger: Logger,
): Promise<Backend> {
  const source = describeSource(url, urlSource, environment);
  const address = parseAddress(url, source.setting, environment);
  const ssl = await makeFirstContact(address, { ...source, waitMs: environment.databaseWaitMs, logger });

  // `pg` waits for a silent server without end when it disconnects, so we keep the sockets to cut them.
  const sockets = new Set<Socket>();
  const closing = new AbortController();
  let isAvailable = true;
  const newSocket = (refusal?: Error): Socket => {
    const socket = new Socket();
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    const cause = closing.signal.aborted ? new Error('The database is closed.') : refusal;
    // `pg` calls connect() next, which would revive a socket that was destroyed now.
    if (cause) process.nextTick(() => socket.destroy(cause));
    return socket;
  };
  const config: ClientConfig = {
    application_name: 'toolway',
    ...address.config,
    ssl,
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    stream: () => newSocket(isAvailable ? undefined : new OutageError()),
  };

  const report = (outage?: unknown): void => {
    if (isAvailable === (outage === undefined)) return;
    isAvailable = !isAvailable;
    if (isAvailable) {
      logger.info('The database is back');
      return;
    }
    logger.error({ cause: describeError(outage) }, 'The database is away. Calls go on; changes are refused');
    // What waits for a silent server would wait for ever, and hold its place in the pool when another takes over.
    for (const socket of sockets) socket.destroy();
  };
  void keepWatch({ ...config, stream: () => newSocket() }, report, closing.signal);

  return {
    kind: 'server',
    description: `PostgreSQL at ${address.label}${ssl ? ' over TLS' : ''}`,
    poolConfig: { ...config, max: POOL_SIZE },
    reservedConnections: RESERVED_CONNECTIONS,
    // A replica that vanishes during a write would otherwise keep its locks until the server's TCP gives up, for hours.
    sessionSetup: [`SET idle_in_transaction_session_timeout = '1min'`],
    get isAvailable() {
      return isAvailable;
    },
    listen(channel, onNotify) {
      void keepListening({ ...config, query_timeout: CONNECT_MS }, channel, onNotify, logger, closing.signal);
    },
    close() {
      closing.abort();
      for (const socket of sockets) socket.destroy();
      return Promise.resolve();
    },
  };
}
