import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliOn } from './support/cli.ts';
import { isAlive } from './support/command.ts';
import { prepareBareStorage } from './support/database.ts';
import { startEmbeddingService } from './support/embedding-service.ts';
import { fixture, startHub, stopHubs } from './support/hub.ts';
import { freePort } from './support/loopback.ts';
import { cleanUp, listen, until } from './support/upstreams.ts';

let storage;
let cli;

const writeConfig = (config: object | string) =>
  writeFileSync(
    join(storage.dataDir, 'mcp_settings.json'),
    typeof config === 'string' ? config : JSON.stringify(config),
  );

/** The exit code, and by the name of each check its outcome, detail and remedy as one text. */
async function examine(flags = '', variables = {}, on = cli) {
  const { code, stdout } = await on.run(`doctor --json${flags}`, { variables });
  const { ok, checks } = JSON.parse(stdout);
  expect(code).toBe(ok ? 0 : 1);
  for (const { outcome, remedy } of checks) expect(Boolean(remedy)).toBe(outcome !== 'ok');
  const texts = checks.map(({ check, outcome, detail, remedy = '' }) => [check, `${outcome}: ${detail} ${remedy}`]);
  return { code, ...Object.fromEntries(texts) };
}

const like = (pattern: RegExp) => expect.stringMatching(pattern);

beforeAll(async () => {
  storage = await prepareBareStorage();
  cli = cliOn(storage.dataDir);
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
  await storage.dispose();
});

test('before a first start, it tries each server and the model, and leaves nothing', async () => {
  const service = await startEmbeddingService();
  const record = join(storage.dataDir, 'record');
  const systemConfig = { smartRouting: { enabled: true, openaiApiBaseUrl: `${service.url}/v1` } };
  writeConfig({
    mcpServers: { a: fixture('--record', record), off: { command: 'none', enabled: false } },
    systemConfig,
  });
  expect(
    await examine(' --data-dir new', { TOOLWAY_EMBEDDINGS: '', PATH: storage.dataDir }).finally(service.close),
  ).toMatchObject({
    code: 0,
    Node: `ok: ${process.versions.node} `,
    npx: like(/^warning: .*Install Node/),
    uvx: like(/^warning: .*Install uv/),
    Database: like(/^ok: embedded/),
    Model: like(/^ok: .*4096 dimensions/),
    'Server a': like(/^ok: it answers/),
    'Server off': like(/^ok: disabled/),
  });
  expect(existsSync(join(storage.dataDir, 'new'))).toBe(false);
  expect(isAlive(Number(/start (\d+)/.exec(readFileSync(record, 'utf8'))[1]))).toBe(false);
});

test('each thing that would fail a start has a remedy', async () => {
  const taken = await listen(() => undefined);
  const closed = { url: `http://127.0.0.1:${await freePort()}` };
  const mcpServers = {
    lost: { command: 'toolway-no-such' },
    exits: fixture('--exit-at-start', '3'),
    unset: { ...fixture(), env: { TOKEN: '${NOT_SET}' } },
    far: { url: closed.url },
  };
  writeConfig({ mcpServers });
  const found = await examine(` -p ${new URL(taken.url).port}`, {
    DATABASE_URL: `postgres://me:secret-word@${new URL(closed.url).host}/db`,
    TOOLWAY_EMBEDDINGS: 'local',
    TOOLWAY_EMBEDDING_MODEL: './no-model',
  });
  expect(found).toMatchObject({
    code: 1,
    Port: like(/^failure: .*in use.*--port/),
    Database: like(/^failure: Cannot reach.*DATABASE_URL/),
    Model: like(/^failure: .*TOOLWAY_EMBEDDINGS=off/),
    'Server lost': like(/^failure: .*not found.*PATH/),
    'Server exits': like(/^failure: .*told to exit/s),
    'Server unset': like(/^failure: NOT_SET is not set/),
    'Server far': like(/^failure: /),
  });
  expect(JSON.stringify(found)).not.toContain('secret-word');
});

test('a broken config file fails it, with the place', async () => {
  writeConfig('{\n  "mcpServers": {\n    "a": oops');
  const { code, stdout, stderr } = await cli.run('doctor');
  expect([code, stderr]).toEqual([1, expect.stringContaining('1 check failed.')]);
  expect(stdout).toMatch(/^FAIL +Config: .*line 3, column 10.*\n +Remedy: /m);
});

test('--no-launch starts nothing, and a bad variable is a finding', async () => {
  writeConfig({ mcpServers: { exits: fixture('--exit-at-start', '3') } });
  expect(await examine(' --no-launch')).toMatchObject({ code: 0, 'Server exits': like(/not started/) });
  expect(await examine('', { PORT: 'http' })).toMatchObject({ code: 1, Environment: like(/PORT must be/) });
});

test('what only a running hub can sign in to fails nothing before a start', async () => {
  const { url } = await listen((_request, response) => void response.writeHead(401).end());
  const mcpServers = {
    signed: { url },
    keyed: { url, headers: { 'X-Key': 'wrong' } },
    own: { url, perUser: { oauth: true } },
  };
  writeConfig({ mcpServers, systemConfig: { sso: { enabled: true } } });
  expect(await examine()).toMatchObject({
    'Single sign-on': like(/^warning: .*without sso.issuer and sso.clientId/),
    'Server signed': like(/^warning: .*Only a running hub signs in/),
    'Server keyed': like(/^failure: .*401/),
    'Server own': like(/^ok: .*each user/),
  });
});

test('a running hub is asked, and its own port is no failure', async () => {
  const mcpServers = { a: fixture(), lost: { command: 'toolway-no-such' } };
  const hub = await startHub({ config: { mcpServers, users: [{ username: 'ann', isAdmin: true }] } });
  await hub.apply({ mcpServers });
  await hub.ready('a');
  await until(() => hub.log.some((line) => JSON.stringify(line).includes('toolway-no-such')));
  expect(await examine('', { PORT: new URL(hub.url).port }, cliOn(hub.storage.dataDir))).toMatchObject({
    code: 1,
    Port: like(/^ok: the hub/),
    Database: like(/^ok/),
    Admins: like(/^warning: No admin.*users add NAME --role admin/),
    'Server a': like(/^ok: ready, 12 tools/),
    'Server lost': like(/^failure: .*not found.*PATH/),
  });
});
