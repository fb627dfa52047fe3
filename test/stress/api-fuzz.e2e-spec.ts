import { spawn } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Test } from '@nestjs/testing';
import { HubError } from '@toolway/access';
import { OutboundHttp } from '@toolway/environment';
import { ProcessLauncher } from '@toolway/upstreams';
import { apiAt, startApiHub } from '../support/api.ts';
import { fixture, stopHubs } from '../support/hub.ts';

const SCHEMATHESIS = 'schemathesis==4.32.5';
const CHECKS = 'not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance';
const SEED = process.env.SEED ?? '1';

const config = { mcpServers: { a: fixture() }, groups: [{ name: 'g', servers: ['a'] }] };
const refused = { launches: 0, requests: 0 };
const statuses = new Map<string, Set<number>>();

function refuse(what: keyof typeof refused): never {
  refused[what]++;
  throw new Error('This hub starts nothing and reaches no host.');
}

/** The linter sees to it that no other code starts a process or sends a request, whatever route is added. */
const confined = (spared: string[]) => async (module, adapter, options) => {
  const built = await Test.createTestingModule({ imports: [module] })
    .overrideProvider(ProcessLauncher)
    .useValue({ launch: () => refuse('launches'), survey: async () => new Map() })
    .overrideProvider(OutboundHttp)
    .useValue({ request: async () => refuse('requests') })
    .compile();
  adapter
    .getInstance()
    // Without its own user and token, the rest of the run would get nothing but 401.
    .addHook('onRequest', async ({ method, params }) => {
      if (method !== 'GET' && spared.includes(params?.ref)) throw new HubError('forbidden', 'The fuzzer needs this.');
    })
    .addHook('onResponse', async ({ method, routeOptions }, { statusCode }) => {
      const route = `${method} ${routeOptions.url}`;
      statuses.set(route, (statuses.get(route) ?? new Set()).add(statusCode));
    });
  return built.createNestApplication(adapter, options);
};

afterAll(stopHubs);

test('Schemathesis finds no 500 and no answer outside the document', async () => {
  // An ordinary hub leaves a catalog and a call behind, so that lists have something in them.
  const first = await startApiHub({ config });
  await first.ready();
  await first.admin.post('catalog/call-tool', { name: 'a-echo' });
  const { id, token } = await first.admin.post('tokens', {
    name: 'fuzzer',
    role: 'admin',
    expiresAt: '2999-01-01T00:00:00Z',
  });
  const spared = [id, 'fuzzer', 'root', (await first.admin.get('auth/me')).userId];
  // Made-up names find nothing, so the routes that act on an item are given one.
  const items = {
    servers: await first.admin.get('servers/a'),
    groups: await first.admin.get('groups/g'),
    users: await first.admin.put('users/u', {}),
    teams: await first.admin.put('teams/t', {}),
    keys: await first.admin.put('keys/k', { grant: { all: true } }),
  };
  const operations = Object.entries(items).map(
    ([kind, { id }]) =>
      `[[operations]]\ninclude-name-regex = '^(PATCH /api/v1/${kind}/|.* /api/v1/${kind}/.ref./)'\nparameters = { "path.ref" = "${id}" }\n`,
  );
  await writeFile(join(first.storage.dataDir, 'schemathesis.toml'), operations.join('\n'));
  await first.stop();

  const variables = { TOOLWAY_EMBEDDINGS: '', HF_ENDPOINT: 'http://127.0.0.1:9', TOOLWAY_LOG_LEVEL: 'error' };
  const hub = await startApiHub({ config, variables, storage: first.storage, instantiate: confined(spared) });
  const args = [
    'run',
    `${hub.url}/api/v1/openapi.json`,
    '--header',
    `Authorization: Bearer ${token}`,
    '--checks',
    CHECKS,
  ];
  // The event stream never ends, and the run would wait for it.
  args.push(
    '--exclude-operation-id',
    'streamEvents',
    '--seed',
    SEED,
    '--max-examples',
    '40',
    '--request-timeout',
    '120',
  );
  args.push('--generation-database', 'none', '--suppress-health-check', 'all', '--no-color');
  const fuzzer = spawn('uvx', ['--from', SCHEMATHESIS, 'schemathesis', ...args], {
    cwd: hub.storage.dataDir,
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  const escapes = [];
  for (const channel of ['child_process', 'net.client.socket']) subscribe(channel, () => escapes.push(channel));
  const [code] = await once(fuzzer, 'exit');

  expect(hub.log.filter(({ level }) => level === 'error')).toEqual([]);
  expect(code).toBe(0);
  // A database server is reached by sockets, and only Linux reads its processes without `ps`.
  if (!process.env.TEST_DATABASE_URL && process.platform === 'linux') expect(escapes).toEqual([]);
  expect(Math.min(refused.launches, refused.requests)).toBeGreaterThan(0);
  expect((await apiAt(hub.url, token).get('auth/me')).role).toBe('admin');
  const neverDone = [...statuses].filter(([route, seen]) => route.includes('/api/v1/') && Math.min(...seen) >= 300);
  console.log({ refused, routes: statuses.size, neverDone: neverDone.map(([route]) => route) });
}, 1_800_000);
