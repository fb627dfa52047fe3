import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { request } from 'undici';
import { apiAt, namesIn, PASSWORD, startApiHub } from './support/api.ts';
import { fixture, stopHubs } from './support/hub.ts';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const run = promisify(execFile);

let hub;
let admin;
let document;

beforeAll(async () => {
  const overrides = { TOOLWAY_LOG_LEVEL: 'silent', OPENAI_API_KEY: 'a-secret', OPENAI_API_BASE_URL: 'no address' };
  hub = await startApiHub({ variables: { BASE_PATH: '/hub', ...overrides } });
  ({ admin } = hub);
  document = await apiAt(hub.url).get('openapi.json');
});
afterAll(stopHubs);

describe('the document', () => {
  test('is the one that is committed; `npm run openapi` writes it', async () => {
    const committed = JSON.parse(await readFile(pathOf('../docs/openapi.json'), 'utf8'));
    expect(document).toEqual({ ...committed, servers: [{ url: '/hub' }] });
  });

  test('gives every operation an id, a summary, its security, and typed answers and errors', () => {
    const operations = Object.values(document.paths).flatMap(Object.values);
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
    for (const { operationId, summary, security, responses } of operations) {
      const untyped = Object.entries(responses).filter(
        ([status, { content = {} }]) => status !== '204' && !Object.values(content)[0]?.schema,
      );
      const statuses = new Set(Object.keys(responses).map((status) => status[0]));
      expect({ operationId, summary, security, untyped, statuses }).toEqual({
        operationId: expect.stringMatching(/^[a-z]\w+$/),
        summary: expect.any(String),
        security: expect.any(Array),
        untyped: [],
        statuses: new Set(['2', '4', '5']),
      });
    }
  });

  test('asks in a form only for what has no default', () => {
    expect(document.components.schemas.ServerForm.required).toEqual(['name', 'connection']);
  });

  test('is browsable, from files that the hub serves', async () => {
    const page = await (await request(`${hub.url}/api/docs`)).body.text();
    const files = Array.from(
      page.matchAll(/(?:src|href)=['"]([^'"#]+)/g),
      ([, link]) => new URL(link, `${hub.url}/api/docs`),
    );
    expect(files.length).toBeGreaterThan(2);
    for (const file of files) {
      expect(file.href.startsWith(hub.url)).toBe(true);
      const { statusCode, body } = await request(file);
      await body.dump();
      expect([file.pathname, statusCode]).toEqual([file.pathname, 200]);
    }
  });
});

describe('lists', () => {
  test('keep their place while items come and go', async () => {
    for (const name of ['d', 'B', 'a', 'c', 'e']) await admin.put(`teams/${name}`, {});
    const first = await admin.get('teams?limit=2');
    expect([namesIn(first.items), first.total]).toEqual([['a', 'B'], 5]);
    await admin.delete('teams/B');
    await admin.put('teams/0', {});
    const rest = await admin.get(`teams?cursor=${first.nextCursor}`);
    expect([namesIn(rest.items), rest.nextCursor]).toEqual([['c', 'd', 'e'], null]);
    expect(namesIn(await admin.items('teams?sort=-name&limit=2'))).toEqual(['e', 'd']);
    expect((await admin.problem('GET', `teams?sort=-name&cursor=${first.nextCursor}`)).errors[0].field).toBe('cursor');
  });
});

describe('bad input', () => {
  const server = (connection) => ({ name: 's', enabled: false, connection });

  test.each([
    ['POST', 'servers', {}, ['name', 'connection']],
    ['POST', 'servers', server({ type: 'stdio', command: 'x', args: [1] }), ['connection.args.0']],
    ['POST', 'servers', server({ type: 'stdio', command: 'x', url: 'http://127.0.0.1:9' }), ['connection.url']],
    [
      'POST',
      'servers',
      { ...server({ type: 'stdio', command: 'x' }), instances: [{ id: 'a', url: 'http://127.0.0.1:9' }] },
      ['instances.0.url'],
    ],
    ['POST', 'keys', { name: 'k', grant: { group: ['typo'] } }, ['grant.group']],
    ['POST', 'keys', { name: 'k\0', grant: {}, expiresAt: 'soon' }, ['name', 'expiresAt']],
    ['POST', 'teams', { name: 't', members: ['root', 'nobody'] }, ['members.1']],
    ['POST', 'teams', '{"name":"t","__proto__":{"x":1}}', ['__proto__']],
    ['POST', 'teams', [], ['']],
    ['PUT', 'teams/here', { name: 'there' }, ['name']],
    ['PATCH', 'teams/a', { name: null }, ['name']],
    ['PATCH', 'settings', { maxNameLength: 30, 'limits.session': 5 }, ['limits.session']],
    ['DELETE', 'users/root?dryRun=true', undefined, ['dryRun']],
    ['DELETE', 'teams/a', { force: true }, ['force']],
    ['PUT', 'users/u', { teams: ['a'] }, ['teams']],
    ['POST', 'keys/k/rotate', { expiresAt: '2999-01-01T00:00:00Z' }, ['expiresAt']],
    ['PUT', 'servers/s/instances/two', { limits: {} }, ['limits']],
    ['GET', 'calls?limit=0&outcom=ok', undefined, ['limit']],
    ['GET', 'calls?outcom=ok', undefined, ['outcom']],
    ['GET', 'calls?user=%00', undefined, ['user']],
  ])('%s %s %j names %j, and writes nothing', async (method, path, body, fields) => {
    const { revision } = await admin.get('status');
    const { status, code, errors } = await admin.problem(method, path, body);
    expect([status, code, errors.map(({ field }) => field)]).toEqual([400, 'invalid_value', fields]);
    expect((await admin.get('status')).revision).toBe(revision);
  });

  test.each([
    ['POST', 'servers', server({ type: 'http' }), 'connection.type: must be one of stdio, streamable-http, sse,'],
    ['PUT', 'groups/g', { members: ['s'] }, 'members.0: must be an object'],
    ['PUT', 'groups/g', { members: [{ server: 's', tools: 'echo' }] }, 'members.0.tools: must be "all" or a list'],
    ['PUT', 'groups/g', { members: [{ server: 's', tools: [1] }] }, 'members.0.tools: at 0, must be text'],
    ['POST', 'keys/k/rotate', { overlapMs: -1 }, 'overlapMs: must be at least 0'],
    ['POST', 'catalog/call-tool', { name: '' }, 'name: must have at least 1 character'],
    ['GET', 'teams?sort=id', undefined, 'sort: must be one of name, -name'],
    ['PATCH', 'keys/k', { state: 'disabled' }, 'state: is only shown'],
    ['PATCH', 'teams/a', undefined, 'The body is empty'],
    ['POST', 'teams', { name: 'a' }, 'There is a team called "a" already.'],
  ])('%s %s %j is told what is wanted', async (method, path, body, wanted) => {
    expect((await admin.problem(method, path, body)).detail).toContain(wanted);
  });

  test('a wrong method is told the right ones, and a wrong path is not', async () => {
    const { status, headers, json } = await admin.send('PUT', 'settings?x=1', {});
    expect([status, json.code, headers.allow]).toEqual([405, 'method_not_allowed', 'GET, PATCH']);
    expect((await admin.send('GET', 'catalog/call-tool')).headers.allow).toBe('POST');
    expect((await admin.problem('PUT', 'setting', {})).code).toBe('not_found');
  });

  test.each([
    ['{"name": "t",\n}', {}, 'invalid_request', 'line 2'],
    ['['.repeat(300), {}, 'invalid_request', '256 levels'],
    ['name=t', { 'content-type': 'application/x-www-form-urlencoded' }, 'unsupported_media_type', 'application/json'],
  ])('a body that is not JSON is refused with the cause (%#)', async (body, headers, code, cause) => {
    expect(await admin.problem('POST', 'teams', body, headers)).toMatchObject({
      code,
      detail: expect.stringContaining(cause),
    });
  });

  test('a stranger can send very little, and a byte order mark does no harm', async () => {
    expect((await apiAt(hub.url).problem('POST', 'auth/login', { username: 'x'.repeat(20_000) })).code).toBe(
      'request_too_large',
    );
    expect((await admin.post('teams', '\ufeff{"name":"marked"}\r\n')).name).toBe('marked');
  });
});

test('an admin cannot set networks that leave out their own address', async () => {
  const field = 'routing.allowedNetworks';
  expect((await admin.problem('PATCH', 'settings', { [field]: ['10.0.0.0/8'] })).errors).toEqual([
    { field, detail: expect.stringContaining('your own address, 127.0.0.1') },
  ]);
});

describe('a setting that a variable overrides', () => {
  test('names the variable, and is shown as it is in force', async () => {
    const { locked, defaults } = await admin.get('settings/sources');
    expect(locked).toEqual({
      'logging.level': 'TOOLWAY_LOG_LEVEL',
      'smartRouting.enabled': 'TOOLWAY_EMBEDDINGS',
      'smartRouting.openaiApiBaseUrl': 'OPENAI_API_BASE_URL',
      'smartRouting.openaiApiKey': 'OPENAI_API_KEY',
    });
    expect(defaults).toMatchObject({ 'logging.level': 'info', 'smartRouting.enabled': true });
    expect(await admin.get('settings')).toMatchObject({
      'logging.level': 'silent',
      'smartRouting.enabled': false,
      'smartRouting.openaiApiKey': '********',
    });
  });

  test('can be sent back, which does not store it', async () => {
    const saved = await admin.patch('settings', { ...(await admin.get('settings')), 'calls.retentionDays': 7 });
    expect(saved['calls.retentionDays']).toBe(7);
    expect(await admin.items('audit?action=setting.update')).toMatchObject([{ targetName: 'calls.retentionDays' }]);
  });

  test.each([
    ['logging.level', 'warn', 'TOOLWAY_LOG_LEVEL'],
    ['smartRouting.enabled', null, 'TOOLWAY_EMBEDDINGS'],
    ['smartRouting.openaiApiKey', 'another', 'OPENAI_API_KEY'],
  ])('%s cannot be set to %j', async (field, value, variable) => {
    const { errors } = await admin.problem('PATCH', 'settings', { [field]: value });
    expect(errors).toEqual([{ field, detail: expect.stringContaining(variable) }]);
  });
});

describe('a script', () => {
  let folder;
  beforeAll(async () => (folder = await mkdtemp(join(tmpdir(), 'toolway-client-'))));
  afterAll(() => rm(folder, { recursive: true }));

  test('on a generated client sets up a key, uses, rotates and revokes it, and finds each step in the audit', async () => {
    await writeFile(join(folder, 'package.json'), '{"type":"module"}');
    const variables = { FOLDER: folder, HUB: hub.url, PASSWORD, SERVER: JSON.stringify(fixture()) };
    const { stdout } = await run(process.execPath, [pathOf('fixtures/generated-client-script.mjs')], {
      env: variables,
      cwd: folder,
    });
    expect(JSON.parse(stdout)).toEqual({
      calls: ['hello', 401, 'hello', 401],
      audit: ['server.create', 'group.create', 'user.create', 'key.create', 'key.rotate', 'key.delete'],
    });
  });
});
