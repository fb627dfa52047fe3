import { namesIn, startApiHub } from './support/api.ts';
import { bearer, namesOf, offering, stopHubs } from './support/hub.ts';

const TOOLS = ['files-read', 'files-write', 'files-wipe', 'files-list', 'mail-send', 'mail-list'];
let hub;
let admin;
const keys = {};

const explain = (query) => admin.get(`access/explain?${new URLSearchParams(query)}`);
const failing = ({ checks }) => checks.flatMap(({ check, passed }) => (passed ? [] : check));

beforeAll(async () => {
  const files = { ...offering('read', 'write', 'wipe', 'list'), disabledTools: ['wipe'], owner: 'root' };
  const mcpServers = { files, mail: { ...offering('send', 'list'), owner: 'root' } };
  const groups = [{ name: 'readers', servers: [{ name: 'files', tools: ['read', 'wipe'] }] }];
  hub = await startApiHub({ config: { mcpServers, groups }, users: ['ann'] });
  ({ admin } = hub);
  await hub.ready();
  await admin.post('teams', { name: 'support', members: ['ann'], grant: { groups: ['readers'] } });
  const forms = {
    all: { grant: { all: true } },
    mailer: { grant: { servers: ['mail'] } },
    reader: { grant: { groups: ['readers'] } },
    anns: { owner: 'ann', grant: { all: true } },
    off: { enabled: false, grant: { all: true } },
  };
  for (const [name, form] of Object.entries(forms)) keys[name] = (await admin.post('keys', { name, ...form })).token;
});
afterAll(stopHubs);

test('the view and the explanation agree with what each key can list and call on each endpoint', async () => {
  const verdicts = new Set();
  for (const [key, token] of Object.entries(keys)) {
    for (const endpoint of ['', 'readers', 'mail']) {
      const listed = key === 'off' ? [] : await namesOf(await hub.connect(`/mcp/${endpoint}`, bearer(token)));
      expect(namesIn(await admin.items(`access/view?key=${key}&endpoint=${endpoint}`))).toEqual(listed.sort());
      for (const name of [...TOOLS, 'send', 'list', 'absent']) {
        const isCalled = 'result' in (await hub.callWith(token, name, {}, `/${endpoint}`)).json;
        const explanation = await explain({ key, endpoint, name });
        const told = [explanation.allowed, failing(explanation).length === 0];
        expect([key, endpoint, name, ...told]).toEqual([key, endpoint, name, isCalled, isCalled]);
        verdicts.add(isCalled);
      }
    }
  }
  expect(verdicts.size).toBe(2);
});

test.each([
  [{ key: 'off', name: 'mail-send' }, ['credential'], 'The key is disabled.'],
  [{ key: 'all', name: 'list' }, ['name'], 'Use a full name: files-list, mail-list.'],
  [{ key: 'all', name: 'files-wipe' }, ['item'], 'An override'],
  [{ key: 'all', name: 'files-write', endpoint: 'readers' }, ['endpoint'], 'member does not select it'],
  [{ key: 'all', name: 'mail-send', endpoint: 'readers' }, ['endpoint'], 'The endpoint does not have'],
  [{ key: 'mailer', name: 'files-read' }, ['key-grant'], "The key's grant"],
  [{ key: 'anns', name: 'mail-send' }, ['user-grant'], 'The user "ann" is not granted it'],
  [{ anonymous: true, name: 'mail-send' }, ['credential', 'anonymous-grant'], 'needs a key'],
])('%j is refused by %j', async (query, checks, reason) => {
  const explanation = await explain(query);
  expect([failing(explanation), explanation.reason]).toEqual([checks, expect.stringContaining(reason)]);
});

test('an explanation knows of a spent quota, a stopped server and a role that may not call', async () => {
  await admin.patch('keys/mailer', { limits: { callsPerMinute: 1 } });
  expect((await explain({ key: 'mailer', name: 'mail-send' })).allowed).toBe(true);
  expect((await hub.callWith(keys.mailer, 'mail-send')).json).toHaveProperty('result');
  await admin.post('servers/mail/stop?wait=stopped');
  await admin.patch('users/ann', { role: 'auditor' });
  expect(failing(await explain({ key: 'mailer', name: 'mail-send' }))).toEqual(['limit', 'instance']);
  expect(failing(await explain({ user: 'ann', name: 'files-read' }))).toEqual(['role']);
  await admin.patch('users/ann', { role: 'member' });
  await admin.post('servers/mail/start?wait=ready');
});

test('an explanation names the team and the group by which a user has a tool', async () => {
  const { checks } = await explain({ user: 'ann', name: 'files-read' });
  expect(checks).toContainEqual({
    check: 'user-grant',
    passed: true,
    detail: 'Their team "support" is granted the group "readers".',
    ways: [{ by: 'group', name: 'readers', team: 'support' }],
  });
});

describe('a preview', () => {
  async function preview(change) {
    const { effects } = await admin.post('access/preview', change);
    const named = (tools) => tools.map(({ server, tool }) => `${server}-${tool}`);
    return effects.map(({ endpoint, principals, gained, lost }) => [
      endpoint,
      namesIn(principals).sort(),
      named(gained),
      named(lost),
    ]);
  }

  test.each([
    [
      { kind: 'group', action: 'update', ref: 'readers', body: { members: [{ server: 'files', tools: ['write'] }] } },
      [
        ['', ['ann', 'anns', 'reader'], ['files-write'], ['files-read']],
        ['readers', ['all', 'ann', 'anns', 'reader', 'root'], ['files-write'], ['files-read']],
      ],
    ],
    [{ kind: 'group', action: 'update', ref: 'readers', body: { name: 'viewers' } }, []],
    [{ kind: 'team', action: 'delete', ref: 'support' }, [['', ['ann', 'anns'], [], ['files-read']]]],
    [
      { kind: 'user', action: 'update', ref: 'ann', body: { grant: { servers: ['mail'] } } },
      [['', ['ann', 'anns'], ['mail-send', 'mail-list'], []]],
    ],
    [
      { kind: 'key', action: 'create', body: { name: 'new', owner: 'ann', grant: { all: true } } },
      [['', ['new'], ['files-read'], []]],
    ],
    [
      { kind: 'server', action: 'update', ref: 'mail', body: { enabled: false } },
      [['', ['all', 'mailer', 'root'], [], ['mail-send', 'mail-list']]],
    ],
  ])('of %j names who gains and loses what, and changes nothing', async (change, effects) => {
    const stateNow = () => Promise.all(['groups', 'teams', 'users', 'audit?limit=1'].map(admin.items));
    const before = await stateNow();
    expect(await preview(change)).toEqual(effects);
    // A real change reloads what is stored.
    await admin.patch('keys/off', { expiresAt: null, limits: { callsPerDay: 1 + Math.floor(performance.now()) } });
    expect((await stateNow()).slice(0, 3)).toEqual(before.slice(0, 3));
    expect((await admin.items('audit?limit=2'))[1]).toEqual(before[3][0]);
    expect(await admin.items('keys')).toHaveLength(5);
  });

  test('is refused as the change would be', async () => {
    expect((await admin.problem('POST', 'access/preview', { kind: 'user', action: 'delete', ref: 'root' })).code).toBe(
      'last_admin',
    );
    const { errors } = await admin.problem('POST', 'access/preview', {
      kind: 'key',
      action: 'create',
      body: { name: 'x' },
    });
    expect(errors).toEqual([{ field: 'body.grant', detail: 'is required' }]);
  });
});
