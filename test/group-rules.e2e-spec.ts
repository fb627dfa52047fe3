import { startApiHub, stdio } from './support/api.ts';
import { bearer, call, namesOf, offering, stopHubs } from './support/hub.ts';

const reading = (name: string, readOnlyHint: unknown = true) => ({ name, annotations: { readOnlyHint } });
const TOOLS = [reading('get_issue'), reading('get_secret'), 'get_unmarked', reading('close_issue', false)];

let hub;

const addServer = (name: string, tags = {}, more = {}) =>
  hub.admin.put(`servers/${name}?wait=ready`, { ...stdio(offering(...TOOLS)), tags, ...more });
const toolsOf = async (group: object) => {
  await hub.admin.put('groups/ruled', group);
  return namesOf(await hub.client('/mcp/ruled'));
};
const explain = async (name: string) =>
  (await hub.admin.get(`access/explain?user=root&endpoint=ruled&name=${name}`)).checks.find(
    ({ check }) => check === 'endpoint',
  ).detail;

beforeAll(async () => {
  hub = await startApiHub({ users: ['member'] });
  await addServer('a', { team: 'data' });
  await addServer('b', { team: 'web' });
});
afterAll(stopHubs);

it('selects tools by pattern, less the exceptions', async () => {
  expect(await toolsOf({ members: [{ server: 'a', tools: ['get_*', 'no.such*'], exceptTools: ['*secret'] }] })).toEqual(
    ['a-get_issue', 'a-get_unmarked'],
  );
  expect((await hub.admin.get('groups/ruled')).problems).toEqual([]);
  expect(await explain('a-get_secret')).toBe("The group's member leaves it out (exceptTools).");
});

it('takes only the tools that say they are read-only, unless an admin says otherwise', async () => {
  const group = { members: [{ server: 'a', readOnly: true }] };
  expect(await toolsOf(group)).toEqual(['a-get_issue', 'a-get_secret']);
  await hub.admin.patch('servers/a', { tools: { get_unmarked: { readOnly: true }, get_secret: { readOnly: false } } });
  const { tools } = await (await hub.client('/mcp/ruled')).listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ['a-get_issue', true],
    ['a-get_unmarked', true],
  ]);
  await hub.admin.patch('servers/a', { tools: null });
});

it('follows servers as they gain and lose a tag, in its list and in a grant of it', async () => {
  expect(await toolsOf({ rules: [{ serverTags: { team: 'data' }, readOnly: true, tools: ['*issue'] }] })).toEqual([
    'a-get_issue',
  ]);
  const { token } = await hub.admin.post('keys', { name: 'ruled', grant: { groups: ['ruled'] } });
  const client = await hub.connect('/mcp', bearer(token));
  await addServer('c', { team: 'data' });
  expect(await namesOf(client)).toEqual(['a-get_issue', 'c-get_issue']);
  expect(await call(client, 'c-get_issue')).toBe('fixture:get_issue');
  await expect(call(client, 'c-close_issue')).rejects.toThrow('Unknown tool');
  expect((await hub.admin.get('groups/ruled')).ruledServers).toEqual([
    { server: 'a', rule: 0 },
    { server: 'c', rule: 0 },
  ]);
  expect([await explain('c-get_issue'), await explain('c-close_issue')]).toEqual([
    "The group's rule 1 takes it in.",
    "The group's rule 1 takes only read-only tools.",
  ]);

  const change = { tags: { team: 'web' } };
  const { effects } = await hub.admin.post('access/preview', {
    kind: 'server',
    action: 'update',
    ref: 'c',
    body: change,
  });
  expect(effects).toMatchObject([
    { principals: [{ name: 'ruled' }], gained: [], lost: [{ server: 'c', tool: 'get_issue' }] },
  ]);
  await hub.admin.patch('servers/c', change);
  expect(await namesOf(client)).toEqual(['a-get_issue']);
  await hub.admin.delete('servers/c');
});

it('lets a member come before the rules, and the first rule before the next', async () => {
  const rules = [{ serverTags: { team: 'web' }, tools: ['get_issue'] }, { tools: ['close_issue'] }];
  expect(await toolsOf({ rules })).toEqual(['a-close_issue', 'b-get_issue']);
  expect(await toolsOf({ rules, members: [{ server: 'a', alias: 'x', tools: ['get_secret'] }] })).toEqual([
    'x-get_secret',
    'b-get_issue',
  ]);
  expect((await hub.admin.post('groups/estimate', { rules })).tools).toBe(2);
});

it('holds a read-only grant to the instances that its group names', async () => {
  await addServer(
    'd',
    {},
    {
      instances: [
        { id: 'prod', tags: { env: 'prod' } },
        { id: 'dev', tags: { env: 'dev' } },
      ],
    },
  );
  await hub.admin.put('groups/sandbox', { members: [{ server: 'd', readOnly: true, tags: { env: 'dev' } }] });
  const { token } = await hub.admin.post('keys', { name: 'sandbox', grant: { groups: ['sandbox'] } });
  expect(await call(await hub.connect('/mcp', bearer(token)), 'd-get_issue')).toBe('fixture:get_issue');
  await expect(
    call(await hub.connect('/mcp', { ...bearer(token), 'x-mcp-tags': 'env=prod' }), 'd-get_issue'),
  ).rejects.toThrow('No instance');
});

it("leaves out an instance whose tag differs from its server's", async () => {
  await addServer('e', { stage: 'dev' }, { instances: [{ id: 'prod', tags: { stage: 'prod' } }, { id: 'dev' }] });
  await toolsOf({ rules: [{ serverTags: { stage: 'dev' } }] });
  const { token } = await hub.admin.post('keys', { name: 'stage', grant: { groups: ['ruled'] } });
  const callOn = async (tags: string) =>
    call(await hub.connect('/mcp', { ...bearer(token), 'x-mcp-tags': tags }), 'e-get_issue');
  expect(await callOn('stage=dev')).toBe('fixture:get_issue');
  await expect(callOn('stage=prod')).rejects.toThrow('No instance');
});

it("reports a rule's name that fits nothing on any of its servers", async () => {
  await toolsOf({ rules: [{ serverTags: { team: 'data' }, exceptTools: ['a-get_secret', 'close_*'] }] });
  expect((await hub.admin.get('groups/ruled')).problems).toEqual([
    'Rule 1: none of its servers has a tool "a-get_secret" to leave out.',
  ]);
});

it('does not enable a tool by saying that it is read-only', async () => {
  await hub.admin.patch('servers/a', { tools: { '*': { enabled: false }, get_issue: { enabled: true } } });
  await hub.admin.patch('servers/a', { tools: { get_unmarked: { readOnly: true } } });
  expect(await toolsOf({ members: [{ server: 'a' }] })).toEqual(['a-get_issue']);
  await hub.admin.patch('servers/a', { tools: null });
});

it('keeps a rule in step with its tag, which cannot be deleted under it', async () => {
  const before = await toolsOf({ rules: [{ serverTags: { team: 'web' } }] });
  await hub.admin.patch('tags/team', { name: 'owner' });
  expect(await namesOf(await hub.client('/mcp/ruled'))).toEqual(before);
  expect((await hub.admin.problem('DELETE', 'tags/owner')).code).toBe('in_use');
});
