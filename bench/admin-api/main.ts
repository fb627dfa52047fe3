// `node bench/admin-api/main.ts`, after a build: what the console's busiest requests take on a large hub.
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import bcrypt from 'bcrypt';
import { startHubOn } from '../relay/gateways.ts';
import { serveCatalog } from '../tokens/catalog-server.ts';

const [SERVERS, TOOLS_EACH, ROUNDS] = [500, 20, 15];
const ADMIN = { username: 'bench', password: 'a-password-for-the-bench' };

const sentence = 'Finds the records that match a filter, and gives them with their fields. ';
const property = { type: 'string', description: sentence };
const tools = Array.from({ length: TOOLS_EACH }, (_, at) => ({
  name: `tool_${at}`,
  description: sentence.repeat(3),
  inputSchema: { type: 'object', properties: { a: property, b: property, c: property, d: property } },
}));
const names = Array.from({ length: SERVERS }, (_, at) => `server${at}`);
const catalog = await serveCatalog(names.map(() => tools));
const { port } = catalog.address() as AddressInfo;
const mcpServers = Object.fromEntries(
  names.map((name, at) => [name, { type: 'http', protocol: 'legacy', url: `http://127.0.0.1:${port}/${at}` }]),
);
const users = [{ ...ADMIN, password: bcrypt.hashSync(ADMIN.password, 4), isAdmin: true }];
const hub = await startHubOn({ mcpServers, users }, /^Servers$/m);
let token = '';

async function send(path: string, body?: object): Promise<string> {
  const response = await fetch(new URL(`/api/v1/${path}`, hub.url), {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return response.text();
}

async function measure(label: string, path: string, body?: object): Promise<void> {
  const times: number[] = [];
  let length = 0;
  while (times.length < ROUNDS) {
    const began = performance.now();
    ({ length } = await send(path, body));
    times.push(Math.round(performance.now() - began));
  }
  const median = times.toSorted((a, b) => a - b)[ROUNDS >> 1];
  console.log(`${label}: ${times[0]} ms at first, median ${median} ms, ${Math.ceil(length / 1000)} kB`);
}

try {
  ({ token } = JSON.parse(await send('auth/login', ADMIN)) as { token: string });
  while ((JSON.parse(await send('catalog?limit=1')) as { total: number }).total < SERVERS * TOOLS_EACH)
    await sleep(500);
  // Search indexes the tools meanwhile.
  await sleep(10_000);
  const members: { server: string; alias?: string }[] = names.map((server) => ({ server }));
  await measure('All servers', 'servers?limit=1000');
  await measure('Catalog, a text that fits all', 'catalog?q=records');
  await measure('Catalog, a text that fits few', 'catalog?q=server499');
  await measure('Estimate', 'groups/estimate', { mode: 'smart', members });
  await measure('Estimate, with an alias', 'groups/estimate', {
    members: members.with(0, { server: 'server0', alias: 'other' }),
  });
} finally {
  await hub.stop();
  catalog.close();
}
