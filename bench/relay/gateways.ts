import { launch, launchHub, pathOf, scrape, type Running } from './processes.ts';
import { prepareStorage, type DatabaseKind, type LogSize, type Storage } from './storage.ts';

export const ECHO_SERVER = pathOf('echo-server.ts');

/** A relay or a hub, with the echo server behind it. */
export interface Gateway extends Running {
  readonly keys: readonly string[];
  readonly tools: readonly string[];
  /** Its clients speak the modern era. */
  readonly isModern?: boolean;
  /** How many calls it has answered. */
  calls: number;
  /** The bare relay has none of these. */
  readonly storage?: Storage;
  scrape?(): Promise<unknown>;
}

export interface Hub extends Gateway {
  readonly storage: Storage;
}

export const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${prefix}${at}`);

/** Each key has a rate limit and each server a quota, which none reaches. */
export function limitedConfig(servers: string[], args: string[], keys: string[]): object {
  const entry = { command: process.execPath, args, limits: { callsPerDay: 1e9 } };
  const grant = { accessType: 'servers', allowedServers: servers, limits: { callsPerMinute: 1e9 } };
  return {
    mcpServers: Object.fromEntries(servers.map((name) => [name, entry])),
    bearerKeys: keys.map((token, at) => ({ name: `${at}`, token, ...grant })),
  };
}

export async function startFloor(isModern = false): Promise<Gateway> {
  const floor = await launch(pathOf('floor.ts'), [ECHO_SERVER, '10']);
  return { ...floor, isModern, calls: 0, keys: numbered('bench-key-', 10), tools: numbered('tool_', 10) };
}

/** A hub on a new embedded database. */
export async function startHubOn(config: object, isReady: RegExp): Promise<Running> {
  const storage = await prepareStorage('embedded');
  const hub = await launchHub(config, storage);
  await hub.printed(isReady);
  return { ...hub, stop: () => hub.stop().then(() => storage.dispose()) };
}

/** A hub with this many tools and as many keys, and with `more` variables. */
export async function startHub(
  database: DatabaseKind,
  size: number,
  isModern = false,
  more: object = {},
): Promise<Hub> {
  const keys = numbered('bench-key-', size);
  const storage = await prepareStorage(database);
  const hub = await launchHub(limitedConfig(['echo'], [ECHO_SERVER, String(size)], keys), {
    ...storage,
    variables: { ...storage.variables, ...more },
  });
  await hub.printed(/echo +(ready|still)/);
  return { ...hub, isModern, calls: 0, keys, tools: numbered('echo-tool_', size), storage, scrape: () => scrape(hub) };
}

/** Stops it, and throws unless its call log has a row for each call that it answered. */
export async function retire(gateway: Pick<Gateway, 'stop' | 'storage' | 'calls'>): Promise<LogSize | undefined> {
  const { storage, calls } = gateway;
  await gateway.stop();
  if (!storage) return undefined;
  const size = await storage.logSize().finally(() => storage.dispose());
  if (size?.rows !== calls) throw new Error(`${calls} calls left ${size?.rows} rows in the call log.`);
  return size;
}
