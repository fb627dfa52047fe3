import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as modern from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ALL_KINDS, CatalogService } from '@toolway/catalog';
import { ConfigWatcher } from '@toolway/config-files';
import { createLogger, Environment } from '@toolway/environment';
import { ServersService } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import type { Instantiate } from '../../apps/hub/src/create-app.ts';
import { startHub as start } from '../../apps/hub/src/start-hub.ts';
import { prepareStorage, type Storage } from './database.ts';
import { FIXTURE, until } from './upstreams.ts';

export interface TestHubOptions {
  /** The content of mcp_settings.json. */
  config?: object;
  variables?: Record<string, string>;
  /** To start on what an earlier hub left. */
  storage?: Storage;
  /** How long `ready` waits, for servers that must be downloaded first. */
  patienceMs?: number;
  instantiate?: Instantiate;
  /** Its file is a copy of another hub's, and not a new version. */
  isReplica?: boolean;
}

export type TestHub = Awaited<ReturnType<typeof startHub>>;

/** A server entry that runs the fixture over stdio. */
export const fixture = (...args: string[]) => ({ command: process.execPath, args: [FIXTURE, ...args] });

export const bearer = (key: string) => ({ authorization: `Bearer ${key}` });

/** The text of a tool result's first block. */
export const textOf = (result): string => result.content[0].text;

/** On a database server, a file that equals an earlier version is taken for a late replica's. */
const savedAnew = (config: object) => `${JSON.stringify(config)} // ${randomUUID()}`;

const cleanUps: (() => Promise<unknown>)[] = [];

/** Closes every client, hub and storage that this file has opened. */
export async function stopHubs(): Promise<void> {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
}

/** A whole hub in this process, on a free loopback port. `key` is its first key, which reaches everything. */
export async function startHub({
  config = { mcpServers: {} },
  variables,
  storage: given,
  patienceMs,
  instantiate,
  isReplica,
}: TestHubOptions = {}) {
  const storage = given ?? (await prepareStorage());
  if (!given) cleanUps.push(() => storage.dispose());
  const configPath = join(storage.dataDir, 'mcp_settings.json');
  const configText = isReplica ? JSON.stringify(config) : savedAnew(config);
  // Whole at once, since replicas that start together share the file.
  const draft = `${configPath}.${randomUUID()}`;
  await writeFile(draft, configText);
  await rename(draft, configPath);
  const environment = new Environment(
    { config: configPath, dataDir: storage.dataDir },
    {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      PORT: '0',
      TOOLWAY_LOG_LEVEL: 'debug',
      TOOLWAY_EMBEDDINGS: 'off',
      ...storage.variables,
      ...variables,
    },
  );
  const log: Record<string, unknown>[] = [];
  const logger = createLogger(environment, { write: (line) => void log.push(JSON.parse(line)) });
  const hub = await start({ environment, logger, hasTerminal: true, instantiate });
  // A hub on a database server would wait for its idle connections to be used once more.
  cleanUps.push(() => (hub.app.getHttpServer().closeIdleConnections(), hub.stop()));
  const key = hub.credentials?.key ?? '';

  return {
    ...hub,
    key,
    log,
    storage,
    configPath,
    configText,

    /** An SDK client. The path, such as `/sse/dev`, chooses the transport. */
    async connect(path = '/mcp', headers: Record<string, string> = bearer(key), options = {}) {
      const Transport = path.startsWith('/sse') ? SSEClientTransport : StreamableHTTPClientTransport;
      const client = new Client({ name: 'test', version: '1' }, options);
      cleanUps.push(() => client.close());
      await client.connect(new Transport(new URL(hub.url + path), { requestInit: { headers } }));
      return client;
    },

    /** A client of the v2 SDK that speaks the modern era alone. */
    async connectModern(path = '/mcp', headers: Record<string, string> = bearer(key), options = {}) {
      const versionNegotiation = { mode: { pin: '2026-07-28' } };
      const client = new modern.Client({ name: 'test', version: '2' }, { versionNegotiation, ...options });
      cleanUps.push(() => client.close());
      await client.connect(
        new modern.StreamableHTTPClientTransport(new URL(hub.url + path), { requestInit: { headers } }),
      );
      return client;
    },

    /** Resolves when these servers, or all that are enabled, are running and their lists are known. */
    async ready(...names: string[]) {
      const servers = hub.app.get(ServersService).current;
      const awaited = servers.filter(({ name, enabled }) => (names.length > 0 ? names.includes(name) : enabled));
      const isReady = ({ id }) =>
        hub.app.get(Supervisor).lead(id) &&
        ALL_KINDS.every((kind) => hub.app.get(CatalogService).unreadSince(id, kind) === undefined);
      await until(() => awaited.every(isReady), patienceMs);
    },

    /** Applies what is in the config file, without waiting for the hub to notice. */
    reload: () => hub.app.get(ConfigWatcher).reload(),

    /** Saves the config file anew and applies it. */
    async apply(next: object) {
      await writeFile(configPath, savedAnew(next));
      return hub.app.get(ConfigWatcher).reload();
    },
  };
}

export const namesOf = async (client: Client) => (await client.listTools()).tools.map(({ name }) => name);

export const call = async (client: Client, name: string, args = {}) =>
  textOf(await client.callTool({ name, arguments: args }));

/** What a fixture has counted: `calls` by tool, and `cancellations`. */
export const countsOf = async (client: Client, server: string) => JSON.parse(await call(client, `${server}-calls`));

/** A server entry whose fixture lists only these tools, given as names or as definitions. */
export function offering(...tools: (string | object)[]) {
  const defined = tools.map((tool) => (typeof tool === 'string' ? { name: tool } : tool));
  const path = join(toolsFolder(), `${randomUUID()}.json`);
  writeFileSync(path, JSON.stringify(defined.map((tool) => ({ inputSchema: { type: 'object' }, ...tool }))));
  return fixture('--tools-file', path, '--only-extra');
}

function toolsFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'toolway-tools-'));
  cleanUps.push(() => rm(folder, { recursive: true }));
  return folder;
}
