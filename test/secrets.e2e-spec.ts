import { DataSource } from 'typeorm';
import { apiAt, inAnHour, PASSWORD, startApiHub, stdio } from './support/api.ts';
import { bearer, fixture, stopHubs, textOf } from './support/hub.ts';
import { serve } from './support/loopback.ts';
import { until } from './support/upstreams.ts';
import { openStream } from './support/wire.ts';

const planted = (where: string) => `planted${where}7Qx4Lm9Zt2`;
const FIRST = fixture('--token', planted('Flag'), `--api-key=${planted('Pair')}`, planted('Bare'));

let hub;
let admin;
let remote;
let events;
const received = [];
const issued = [];

const envOf = async (more = {}) =>
  JSON.parse(textOf(await admin.post('catalog/call-tool', { name: 'local-env', ...more })));

beforeAll(async () => {
  remote = await serve((request, response) => {
    received.push({ url: request.url, ...request.headers });
    response.writeHead(401).end(`Refused ${request.headers['x-key']} at ${request.url}`);
  });
  hub = await startApiHub({ users: ['operator', 'auditor'] });
  ({ admin } = hub);
  events = await openStream(`${hub.url}/api/v1/events?hubLog=true`, { headers: bearer(admin.token) });
  for (const role of ['operator', 'auditor']) await admin.patch(`users/${role}`, { role });
  await admin.patch('settings', {
    'calls.storePayloads': true,
    'smartRouting.openaiApiKey': planted('Provider'),
    'install.npmRegistry': `http://me:${planted('Mirror')}@127.0.0.1:9/npm`,
  });
  const script = `exec "$0" "$1"`;
  await admin.put('servers/local?wait=ready', {
    ...stdio(
      { command: '/bin/sh', args: ['-c', script, FIRST.command, ...FIRST.args] },
      { env: { TOKEN: planted('Env'), HOME_IS: '${HOME}' } },
    ),
    instances: [{ id: 'one', env: { OWN: planted('Instance') } }],
  });
  const url = `${remote.url}/${planted('Path')}/mcp?key=${planted('Query')}`;
  await admin.put('servers/remote', {
    connection: { type: 'streamable-http', url, headers: { 'X-Key': planted('Header') } },
  });
});
afterAll(async () => {
  events.close();
  await stopHubs();
  await remote.close();
});

describe('a form that is read and saved again', () => {
  test('shows an admin what is no secret, and others less', async () => {
    const { connection } = await admin.get('servers/local');
    expect(connection.args.slice(-4)).toEqual(['--token', '********', '--api-key=********', '********']);
    expect(connection.env).toEqual({ TOKEN: '********', HOME_IS: '${HOME}' });
    expect((await admin.get('servers/remote')).connection.url).toBe(`${remote.url}/********/mcp?key=********`);
    const operator = await hub.signIn('operator');
    expect(new Set((await operator.get('servers/local')).connection.args)).toEqual(new Set(['********']));
  });

  test.each(['servers/local', 'servers/remote', 'settings'])('leaves %s as it was', async (path) => {
    const read = await admin.get(path);
    expect((await admin[path === 'settings' ? 'patch' : 'put'](path, read)).etag).toBe(read.etag);
  });

  test('keeps its secrets through other edits', async () => {
    const read = await admin.get('servers/local');
    read.connection.args.splice(-4, 0, '--added');
    read.connection.env.MORE = 'more';
    await admin.put('servers/local?wait=ready', read);
    expect(await envOf()).toMatchObject({ TOKEN: planted('Env'), OWN: planted('Instance'), MORE: 'more' });

    const { failure } = await admin.post('servers/test?server=remote', {
      connection: (await admin.get('servers/remote')).connection,
    });
    expect([failure.code, JSON.stringify(failure).includes('planted')]).toEqual(['unauthorized', false]);
    const seen = new Set(received.map((request) => `${request.url} ${request['x-key'] ?? 'no key'}`));
    expect(seen).toEqual(
      new Set([
        `/${planted('Path')}/mcp?key=${planted('Query')} ${planted('Header')}`,
        // After a 401 the hub looks for OAuth's metadata, at that server and without its keys.
        `/.well-known/oauth-protected-resource/${planted('Path')}/mcp no key`,
        '/.well-known/oauth-protected-resource no key',
        '/.well-known/oauth-authorization-server no key',
        '/.well-known/openid-configuration no key',
      ]),
    );
  });

  test('is refused where a mask stands for nothing, instead of storing the mask', async () => {
    const fieldOf = async (path, patch) => (await admin.problem('PATCH', path, patch)).errors[0].field;
    expect(await fieldOf('servers/local', { connection: { env: { RENAMED: '********' } } })).toBe(
      'connection.env.RENAMED',
    );
    expect(await fieldOf('servers/remote', { connection: { url: `${remote.url}/********/v2` } })).toBe(
      'connection.url',
    );
    expect(await fieldOf('settings', { 'smartRouting.azureOpenaiApiKey': '********' })).toBe(
      'smartRouting.azureOpenaiApiKey',
    );
  });
});

test("what a server prints, which may hold payloads, is an operator's to read and no auditor's", async () => {
  await admin.send(
    'PUT',
    'servers/talkative?wait=ready',
    stdio({ command: '/bin/sh', args: ['-c', 'echo last words >&2; exit 2'] }),
  );
  const [operator, auditor] = [await hub.signIn('operator'), await hub.signIn('auditor')];
  for (const path of ['servers/talkative', 'servers/talkative/instances']) {
    expect(JSON.stringify(await operator.get(path))).toContain('"output":"last words');
    expect(JSON.stringify(await auditor.get(path))).not.toContain('last words');
  }
  for (const query of ['serverLog=talkative', 'hubLog=true']) {
    const stream = await openStream(`${hub.url}/api/v1/events?${query}`, { headers: bearer(auditor.token) });
    stream.close();
    expect(stream.status).toBe(403);
  }
  await admin.delete('servers/talkative');
});

test('no planted secret appears in a response, log, event, audit entry, export or the database', async () => {
  await admin.post('users', { username: 'new', password: planted('Password') });
  await apiAt(hub.url).send('POST', 'auth/login', { username: planted('Typo'), password: planted('Wrong') });
  const key = await admin.post('keys', { name: 'k', grant: { all: true } });
  const signIn = await apiAt(hub.url).post('auth/login', { username: 'root', password: PASSWORD });
  issued.push(
    key.token,
    (await admin.post('keys/k/rotate', { overlapMs: 60_000 })).token,
    signIn.token,
    ...signIn.refreshToken.split('.'),
  );
  issued.push((await admin.post('tokens', { name: 't', role: 'admin', expiresAt: inAnHour() })).token, PASSWORD);
  await hub.callWith(key.token, 'local-stderr', { text: `token is ${planted('Env')}` });
  await hub.callWith(planted('WrongKey'), 'local-echo');
  await until(async () => (await admin.items('servers/local/logs?q=token is')).length > 0);

  const seen = {
    badJson: (await admin.send('POST', 'users', `{"password": ${planted('Json')}}`)).text,
    badValue: (await admin.send('POST', 'servers', { name: 'x', connection: { type: 'sse', url: planted('Url') } }))
      .text,
  };
  await admin.patch('settings', { 'registry.url': 'http://127.0.0.1:9', 'registry.token': planted('Registry') });
  const { paths } = await admin.get('openapi.json');
  const REFS = { servers: ['local', 'remote'], users: ['new'], keys: ['k'] };
  const readable = Object.keys(paths).filter((path) => paths[path].get && !path.endsWith('events'));
  for (const role of ['root', 'operator', 'auditor']) {
    const api = await hub.signIn(role);
    for (const path of readable.map((one) => one.replace('/api/v1/', ''))) {
      for (const ref of REFS[path.split('/')[0]] ?? [''])
        seen[`${role} ${path} ${ref}`] = (await api.send('GET', path.replace('{ref}', ref))).text;
    }
  }
  const dataSource = hub.app.get(DataSource);
  for (const { tablename } of await dataSource.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'toolway'`)) {
    seen[tablename] = JSON.stringify(await dataSource.query(`SELECT * FROM "${tablename}"`));
  }
  Object.assign(seen, { log: JSON.stringify(hub.log), events: JSON.stringify(events.messages) });

  expect(seen['root servers/{ref}/logs local']).toContain('token is ***');
  expect(seen['auditor audit/export ']).toContain('server.update');
  expect(seen.events).toContain('unauthorized');
  expect(seen.calls).toContain('"request":"v1.');
  const leaks = Object.entries(seen).flatMap(([where, text]) =>
    [...(text.match(/planted\w+/g) ?? []), ...issued.filter((one) => text.includes(one))].map(
      (one) => `${where}: ${one}`,
    ),
  );
  expect(leaks).toEqual([]);
});
