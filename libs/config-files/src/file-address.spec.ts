import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Environment } from '@toolway/environment';
import { addressIn, rememberAddress } from './file-address.ts';
import { locateConfigFile } from './locate-config-file.ts';
import { parseConfig } from './parse-config.ts';

let dataDir;
beforeEach(async () => (dataDir = await mkdtemp(join(tmpdir(), 'toolway-'))));
afterEach(() => rm(dataDir, { recursive: true }));

async function portFor(config, { named = false, flags = {}, variables = {} } = {}) {
  const environment = new Environment({ dataDir, ...flags }, variables);
  const file = { path: '/lite.json', named, content: parseConfig(JSON.stringify(config), { variables }) };
  return environment.withAddress(await addressIn(file, environment)).port;
}

const lite = (system = {}) => ({ version: '1.1.0', system, servers: {} });

test('a flag beats a variable, which beats the file, whose dialect has a default', async () => {
  const variables = { PORT: '2' };
  expect(await portFor(lite({ port: 3 }), { flags: { port: '1' }, variables })).toBe(1);
  expect(await portFor(lite({ port: 3 }), { variables })).toBe(2);
  expect(await portFor(lite({ port: 3 }))).toBe(3);
  expect([await portFor(lite()), await portFor({ mcpServers: {} })]).toEqual([7788, 3000]);
});

test('a file that the hub does not follow moves it only when it is named', async () => {
  await rememberAddress({ path: '/followed.json', address: {} }, new Environment({ dataDir }, {}));
  expect([await portFor(lite()), await portFor(lite(), { named: true })]).toEqual([3000, 7788]);
});

test("MCP-Hub-Lite's file is not taken up by a hub that began without it", async () => {
  const environment = new Environment({ dataDir }, { HOME: dataDir }, dataDir);
  const path = join(dataDir, '.mcp-hub-lite', 'config', '.mcp-hub.json');
  await mkdir(join(path, '..'), { recursive: true });
  await writeFile(path, '');
  expect(await locateConfigFile(environment)).toEqual({ path, named: false });
  await rememberAddress({ path: '', address: {} }, environment);
  expect(await locateConfigFile(environment)).toBeUndefined();
});
