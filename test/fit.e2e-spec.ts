import { namesIn, startApiHub } from './support/api.ts';
import { call, fixture, offering, stopHubs } from './support/hub.ts';

const TRACKER = [
  { name: 'create_issue', description: 'Opens a new issue in a repository' },
  { name: 'close_issue', description: 'Closes an issue for good' },
];
const config = {
  mcpServers: {
    many: fixture('--tools', '45', '--only-extra'),
    odd: {
      ...offering(
        { name: `read_${'very_'.repeat(10)}long` },
        { name: 'wordy', description: '文'.repeat(700) },
        { name: 'either', inputSchema: { type: 'object', oneOf: [{ required: ['a'] }, { required: ['b'] }] } },
        {
          name: 'mapped',
          inputSchema: {
            type: 'object',
            properties: { labels: { type: 'object', additionalProperties: { type: 'string' } } },
          },
        },
        { name: 'dotted.name', inputSchema: { type: 'object', additionalProperties: false } },
      ),
    },
    staging: offering(TRACKER[0]),
    tracker: offering(...TRACKER),
  },
  groups: [{ name: 'issues', servers: ['staging', 'tracker'] }],
};

let hub;

const failing = async (query: string) =>
  Object.fromEntries(
    (await hub.admin.get(`endpoints/fit?${query}`)).checks
      .filter(({ passed }) => !passed)
      .map((one) => [one.check, one]),
  );

beforeAll(async () => {
  hub = await startApiHub({ config, users: ['member'] });
  await hub.ready();
});
afterAll(stopHubs);

it("holds an endpoint against each client's own limits", async () => {
  const cursor = await failing('client=cursor');
  expect(Object.keys(cursor)).toEqual(['tool-count', 'name-length']);
  expect(cursor['tool-count']).toMatchObject({ measured: 53, limit: 40, remedy: expect.stringContaining('$smart') });
  expect(await failing('client=claude-code')).toMatchObject({
    'description-length': { tools: ['odd-wordy'], measured: 2100 },
    'schema-skipped': { tools: ['odd-either'] },
  });
  expect(await failing('client=gemini-cli')).toEqual({
    'schema-stripped': expect.objectContaining({ tools: ['odd-mapped'] }),
  });
  expect(Object.keys(await failing('client=windsurf&endpoint=odd&maxTokens=100'))).toEqual([
    'tokens',
    'name-characters',
  ]);
  expect(await hub.admin.get('endpoints/fit?client=zed')).toMatchObject({ fits: true, hasKnownLimits: false });
});

it('gives remedies that work', async () => {
  expect(await hub.admin.get('endpoints/fit?client=cursor&endpoint=$smart')).toMatchObject({ fits: true, tools: 3 });
  const [, length] = /maxNameLength to (\d+)/.exec((await failing('client=cursor'))['name-length'].remedy);
  await hub.admin.patch('settings', { maxNameLength: Number(length) });
  expect(Object.keys(await failing('client=cursor'))).toEqual(['tool-count']);

  const own = await failing('client=cursor&endpoint=odd');
  expect(own['name-length'].remedy).toContain('connect through a group');
  await hub.admin.post('groups', { name: 'around', members: [{ server: 'odd' }] });
  expect(await failing('client=cursor&endpoint=around')).toEqual({});
});

it('tells a member only of what they may use', async () => {
  expect(await (await hub.signIn('member')).get('endpoints/fit?client=cursor')).toMatchObject({ fits: true, tools: 0 });
});

it('names the tools that a search cannot tell apart, until one is described otherwise', async () => {
  const sets = async () =>
    (await hub.admin.items('endpoints/lookalikes?endpoint=issues')).map(({ tools }) => namesIn(tools));
  expect(await sets()).toEqual([['staging-create_issue', 'tracker-create_issue']]);
  await hub.admin.patch('servers/staging', {
    tools: { create_issue: { description: 'Opens a throwaway ticket for rehearsals' } },
  });
  expect(await sets()).toEqual([]);
});

it('names the tools that nobody has called', async () => {
  await call(await hub.client(), 'tracker-create_issue');
  expect(namesIn(await hub.admin.items('endpoints/unused?endpoint=issues'))).toEqual([
    'staging-create_issue',
    'tracker-close_issue',
  ]);
});
