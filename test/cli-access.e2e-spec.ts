import { apiAt, startApiHub } from './support/api.ts';
import { cliOn } from './support/cli.ts';
import { fixture, namesOf, stopHubs } from './support/hub.ts';
import { freePort } from './support/loopback.ts';
import { cleanUp, listen } from './support/upstreams.ts';

let hub;
let cli;
let elsewhere;

const statusWith = async (key: string, tool = 'a-pid') => {
  const { status, json } = await hub.callWith(key.trim(), tool);
  return json.result ? 'ok' : status === 200 ? 'denied' : status;
};

beforeAll(async () => {
  const config = { mcpServers: { a: fixture(), b: fixture() }, groups: [{ name: 'dev', servers: ['b'] }] };
  hub = await startApiHub({ config, variables: { BASE_PATH: '/hub' } });
  cli = cliOn(hub.storage.dataDir);
  elsewhere = cliOn(hub.storage.dataDir, { TOOLWAY_DATA_DIR: 'none', TOOLWAY_URL: `${hub.url}/` });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

test('a key is made, changed, rotated and revoked', async () => {
  await cli.fails('keys add ci', 2, /--all, --group or --server/);
  const key = await cli.ok('keys add ci --group dev --expires 30d --calls-per-minute 500');
  expect([await statusWith(key), await statusWith(key, 'b-pid')]).toEqual(['denied', 'ok']);
  expect(await cli.ok('keys list')).toMatch(/^ci +active .* group dev$/m);
  expect(await cli.json('keys set ci --all --expires never --calls-per-minute 0')).toEqual(
    expect.objectContaining({ expiresAt: null, limits: {} }),
  );
  const next = await cli.ok('keys rotate ci --overlap 1h');
  expect([await statusWith(key), await statusWith(next)]).toEqual(['ok', 'ok']);
  await cli.ok('keys disable ci');
  expect(await cli.ok('keys show ci')).toMatch(/^State +disabled$/m);
  await cli.ok('keys revoke ci');
  expect(await statusWith(next)).toBe(401);
});

test("a user's key reaches what their team is granted", async () => {
  await cli.ok('users add ann --password-stdin', { input: ' her own password \n' });
  await hub.signIn('ann', ' her own password ');
  expect((await cli.json('users add bo --no-password')).hasPassword).toBe(false);
  await cli.ok('teams add platform --member bo --server a');
  const key = await cli.ok('keys add hers --owner ann --all');
  expect(await statusWith(key)).toBe('denied');
  expect((await cli.json('teams set platform --add-member ann --remove-member bo')).members).toEqual(['ann']);
  expect(await statusWith(key)).toBe('ok');
  await cli.ok('users set ann --role operator --name anna');
  expect(await cli.ok('users show anna')).toMatch(/^Role +operator$.*^Grant +their teams'$.*^Teams +platform$/ms);
  expect(await cli.ok('keys show hers')).toMatch(/^Grant +its owner's$/m);
  await cli.fails('users remove root', 1, /admin/);
  await cli.fails('users add cy --password-stdin', 2, /at least 8/, { input: 'short' });
});

test.each([
  ['keys add k --group nope --calls-per-day 5', /^--group: there is no group "nope"/],
  ['keys add k --all --expires 2020-01-01', /^--expires: /],
  ['keys add k --all --expires 2030-02-31', /--expires.*a date such as/],
  ['servers set a --url http://127.0.0.1:9', /^--url names the hub/],
  ['groups set dev --add-server nope', /^--add-server: /],
  ['install w http://127.0.0.1:9 --disabled --oauth-grant client_credentials', /^--oauth-client-secret: is required/],
  ['servers set a --patch {"options":{"timeout":0}}', /^options.timeout: /],
])('%s is told in the words that were typed', (words, message) => cli.fails(words, 2, message));

test('settings are read, and set by the type that they have', async () => {
  await cli.ok('settings set calls.timeoutMs 1234');
  await cli.ok('settings set smartRouting.azureOpenaiApiVersion 2024');
  await cli.ok('settings set sessions.statelessUserAgents One,Two');
  const { stderr } = await cli.run('settings set smartRouting.azureOpenaiApiKey --stdin', { input: 'a-secret\n' });
  expect(stderr).toContain('is now "********"');
  expect(await cli.json('settings list')).toMatchObject({
    'calls.timeoutMs': 1234,
    'smartRouting.azureOpenaiApiVersion': '2024',
    'sessions.statelessUserAgents': ['One', 'Two'],
  });
  expect(await cli.json('settings set routing.anonymousGrant {"groups":["dev"]}')).toEqual({
    'routing.anonymousGrant': { all: false, groups: ['dev'], servers: [] },
  });
  await cli.ok('settings reset calls.timeoutMs');
  expect(await cli.ok('settings get calls.timeoutMs')).toBe('60000\n');
  await cli.fails('settings set calls.timeoutMs null', 2, /calls.timeoutMs/);
  await cli.fails('settings get calls.timeoutMS', 5, /Did you mean "calls.timeoutMs"/);
});

test('a snippet is ready to paste', async () => {
  const key = (await cli.ok('keys add editor --group dev')).trim();
  const { url, headers } = JSON.parse(await cli.ok(['snippet', 'Claude Code', 'dev', '--smart', '--key', key]))
    .mcpServers.toolway;
  expect(url).toBe(`${hub.url}/mcp/%24smart/dev`);
  expect(await namesOf(await hub.connect(url.slice(hub.url.length), headers))).toContain('search_tools');
  expect((await cli.run('snippet codex')).stderr).toMatch(/config.toml.*toolway keys add/s);
  expect(await cli.ok('snippet')).toMatch(/^deepchat +DeepChat/m);
  await cli.fails('snippet codex --stdio', 2, /Codex can connect without it/);
  await cli.fails('snippet emacs', 5, /There are: .*cursor/);
});

test('ui gives a page that exists', async () => {
  const page = (await cli.ok('ui --no-open')).trim();
  expect(page.startsWith(hub.url)).toBe(true);
  expect((await fetch(page)).headers.get('content-type')).toMatch(/html/);
  expect((await cli.ok(`ui --no-open -h 127.0.0.1 -p ${new URL(hub.url).port}`)).trim()).toBe(page);
});

describe('from another machine', () => {
  test('a token does what its role allows, and is audited', async () => {
    const variables = { TOOLWAY_TOKEN: await cli.ok('tokens add laptop') };
    await elsewhere.ok('groups add remote', { variables });
    expect(await hub.admin.items('audit?target=remote')).toMatchObject([
      { actorName: 'root', actorTokenName: 'laptop' },
    ]);
    expect(
      await elsewhere.ok('tool-use call-tool --server a --tool echo --args {"text":"far"}', { variables }),
    ).toContain('far');
    expect((await elsewhere.json('doctor', { variables })).ok).toBe(true);

    expect(
      JSON.parse(await elsewhere.ok('snippet claude-desktop dev --smart --stdio', { variables })).mcpServers.toolway,
    ).toMatchObject({
      args: [expect.any(String), 'stdio', 'dev', '--smart', '--url', hub.url],
      env: { TOOLWAY_KEY: '<key>' },
    });

    const reader = (await elsewhere.ok('tokens add reader --role auditor', { variables })).trim();
    expect(await cli.ok(['--url', hub.url, 'list', '--token', reader])).toMatch(/^a /m);
    await elsewhere.fails(`groups remove remote --token ${reader}`, 4, /admin/);
    await cli.ok('tokens revoke laptop');
    await elsewhere.fails('list', 4, /token is unknown/, { variables });
  });

  test('status is 0 with no token, and other commands say how to get one', async () => {
    expect(await elsewhere.json('status')).toMatchObject({ running: true, url: hub.url });
    await elsewhere.fails('list', 4, /TOOLWAY_TOKEN.*toolway tokens add/);
    await elsewhere.fails('stop', 2, /hub's machine/);
    expect(await elsewhere.ok(['list', '--data-dir', hub.storage.dataDir])).toMatch(/^a /m);
  });

  test('a proxy carries the requests, unless the hub is on loopback', async () => {
    const proxy = await listen((_request, response) => response.end('{"items": [{"name": "proxied"}]}'));
    const variables = { HTTP_PROXY: proxy.url };
    // This machine too, under a name that is not loopback's.
    const url = hub.url.replace('127.0.0.1', '0.0.0.0');
    expect(await cli.json(`teams list --url ${url}`, { variables })).toEqual([{ name: 'proxied' }]);
    await cli.fails(`teams list --url ${hub.url}`, 4, /token is required/, { variables });
    expect(proxy.requests).toMatchObject([{ url: expect.stringContaining(`${url}/api/v1/teams`) }]);
  });

  test('an address at which no hub answers is said to be so', async () => {
    const stranger = await listen((_request, response) => response.end('<html>'));
    const { origin } = new URL(stranger.url);
    await cli.fails(`status --url ${origin}`, 3, /No hub answers/);
    await stranger.stop();
    await cli.fails(`status --url http://127.0.0.1:${await freePort()}`, 3, /ECONNREFUSED/);
    await cli.fails(`status --url ${new URL(hub.url).origin}`, 3, /BASE_PATH/);
    await cli.fails(`list --url ${hub.url}/mcp`, 3, /leave out \/mcp/);
    await cli.fails('status --url hub.example', 2, /must be an address/);
  });
});

test("the only admin's lost password is reset, which ends their sign-ins", async () => {
  const password = (await cli.ok('users reset-password')).trim();
  expect((await hub.admin.send('GET', 'status')).status).toBe(401);
  expect((await apiAt(hub.url).problem('GET', 'status')).detail).toContain('toolway tokens add');
  const admin = await hub.signIn('root', password);
  await admin.put('users/second', { role: 'admin' });
  await cli.fails('users reset-password', 2, /The admins are: root, second/);
});
