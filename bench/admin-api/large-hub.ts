import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import bcrypt from 'bcrypt';
import { startHubOn } from '../relay/gateways.ts';
import { serveCatalog } from '../tokens/catalog-server.ts';

export const ADMIN = { username: 'bench', password: 'a-password-for-the-bench' };
const TOOLS_EACH = 20;
const INDEXING_MS = 10_000;

const sentence = 'Finds the records that match a filter, and gives them with their fields. ';
const property = { type: 'string', description: sentence };
const tools = Array.from({ length: TOOLS_EACH }, (_, at) => ({
  name: `tool_${at}`,
  description: sentence.repeat(3),
  inputSchema: { type: 'object', properties: { a: property, b: property, c: property, d: property } },
}));

export interface LargeHub {
  url: string;
  names: string[];
  /** To the REST API, as its admin. */
  send(path: string, body?: object): Promise<string>;
  stop(): Promise<void>;
}

/** The built hub, with this many remote servers of 20 tools each, all of them listed. */
export async function startLargeHub(size: number): Promise<LargeHub> {
  const names = Array.from({ length: size }, (_, at) => `server${at}`);
  const catalog = await serveCatalog(names.map(() => tools));
  const { port } = catalog.address() as AddressInfo;
  const mcpServers = Object.fromEntries(
    names.map((name, at) => [name, { type: 'http', protocol: 'legacy', url: `http://127.0.0.1:${port}/${at}` }]),
  );
  const users = [{ ...ADMIN, password: bcrypt.hashSync(ADMIN.password, 4), isAdmin: true }];
  const hub = await startHubOn({ mcpServers, users }, /^Servers$/m);
  const url = new URL(hub.url).origin;
  let token = '';

  async function send(path: string, body?: object): Promise<string> {
    const response = await fetch(`${url}/api/v1/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.text();
  }

  async function stop(): Promise<void> {
    await hub.stop();
    catalog.close();
  }

  try {
    ({ token } = JSON.parse(await send('auth/login', ADMIN)) as { token: string });
    while ((JSON.parse(await send('catalog?limit=1')) as { total: number }).total < size * TOOLS_EACH) await sleep(500);
    await sleep(INDEXING_MS);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, names, send, stop };
}
