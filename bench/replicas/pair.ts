import { randomBytes } from 'node:crypto';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import bcrypt from 'bcrypt';
import { ECHO_SERVER } from '../relay/gateways.ts';
import { launchHub, type Running } from '../relay/processes.ts';
import { prepareStorage } from '../relay/storage.ts';
import { startDeafProxy } from './deaf-proxy.ts';

const ADMIN = { username: 'bench', password: 'a-password-for-the-bench' };

/** Two built hubs on one database, with a `shared` and an `isolated` server. */
export interface Pair {
  readonly leader: Running;
  readonly other: Running;
  /** To the leader's REST API, as its admin. */
  send(method: string, path: string, body?: object): Promise<string>;
  stop(): Promise<void>;
}

export async function startPair(losesNotifications: boolean): Promise<Pair> {
  const storage = await prepareStorage('PostgreSQL');
  const proxy = losesNotifications ? await startDeafProxy(storage.variables.DATABASE_URL ?? '') : undefined;
  const variables = {
    ...storage.variables,
    ...(proxy && { DATABASE_URL: proxy.url }),
    TOOLWAY_SECRET_KEY: randomBytes(32).toString('hex'),
  };
  const shared = { command: process.execPath, args: [ECHO_SERVER, '1'] };
  const config = {
    mcpServers: { shared, isolated: { ...shared, isolation: 'session' } },
    users: [{ ...ADMIN, password: bcrypt.hashSync(ADMIN.password, 4), isAdmin: true }],
  };
  const start = async (): Promise<Running> => {
    const hub = await launchHub(config, { ...storage, variables, folder: await mkdtemp(join(storage.folder, 'hub-')) });
    await hub.printed(/shared +(ready|still)/);
    return hub;
  };
  const [leader, other] = [await start(), await start()];
  let token = '';

  async function send(method: string, path: string, body?: object): Promise<string> {
    const response = await fetch(new URL(`/api/v1/${path}`, leader.url), {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.text();
  }

  async function stop(): Promise<void> {
    await Promise.all([leader.stop(), other.stop()]);
    proxy?.close();
    await storage.dispose();
  }

  ({ token } = JSON.parse(await send('POST', 'auth/login', ADMIN)) as { token: string });
  return { leader, other, send, stop };
}
