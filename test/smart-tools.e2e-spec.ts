import { CallEntity, CallLog } from '@toolway/activity';
import { DataSource } from 'typeorm';
import { call, fixture, offering, startHub, stopHubs } from './support/hub.ts';

const FORECAST = {
  name: 'getForecast',
  description: 'The weather for the coming days.',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } } },
  annotations: { readOnlyHint: true },
};

let hub;
let client;

const search = async (args) => JSON.parse(await call(client, 'search_tools', args));

beforeAll(async () => {
  const mcpServers = {
    weather: offering(FORECAST, 'status'),
    maps: offering({ name: 'route', description: '规划两地之间的驾车路线' }, 'status'),
    test: fixture(),
  };
  hub = await startHub({ config: { mcpServers } });
  await hub.ready();
  client = await hub.connect('/mcp/$smart');
});
afterAll(stopHubs);

test('a search gives what is needed to make the call', async () => {
  const { tools } = await search({ query: 'forecast' });
  const { description, inputSchema } = FORECAST;
  const identity = { name: 'weather-getForecast', serverName: 'weather', toolName: 'getForecast' };
  expect(tools).toEqual([{ ...identity, description, inputSchema, similarity: expect.any(Number) }]);
  expect(await call(client, 'call_tool', { toolName: tools[0].name })).toBe('fixture:getForecast');
});

test('Chinese is searched by its words', async () => {
  expect((await search({ query: '驾车路线' })).tools[0].name).toBe('maps-route');
});

test('describe_tool gives the whole definition', async () => {
  const { tool } = JSON.parse(await call(client, 'describe_tool', { toolName: 'getForecast' }));
  expect(tool).toMatchObject({ ...FORECAST, name: 'weather-getForecast' });
});

test('a bare name works when one server has it, and otherwise lists the candidates', async () => {
  expect(await call(client, 'call_tool', { toolName: 'route' })).toBe('fixture:route');
  expect(await call(client, 'call_tool', { toolName: 'status' })).toContain('maps-status, weather-status');
  expect(await call(client, 'call_tool', { toolName: 'status', serverName: 'maps' })).toBe('fixture:status');
});

test.each([
  ['search_tools', {}, '"query"'],
  ['search_tools', { query: '  ' }, '"query"'],
  ['search_tools', { query: 'x', limit: 'many' }, '"limit"'],
  ['call_tool', {}, '"toolName"'],
  ['call_tool', { toolName: 'route', arguments: '[1]' }, '"arguments"'],
])('%s %j is a result that names the slip', async (name, args, field) => {
  expect(await client.callTool({ name, arguments: args })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(field) }],
  });
});

test('a session leaves a row for each call, and its story in the log', async () => {
  const own = await hub.connect('/mcp/$smart/test');
  const { session } = hub.log.findLast(({ msg }) => msg === 'Session opened');
  await call(own, 'search_tools', { query: 'echo' });
  await call(own, 'call_tool', { toolName: 'sleep', arguments: { ms: 30 } });
  await call(own, 'call_tool', {
    toolName: 'reply',
    arguments: { result: { content: [{ type: 'text', text: '' }], isError: true } },
  });
  await call(own, 'call_tool', { toolName: 'nope\0' });
  await own.transport.terminateSession();

  await hub.app.get(CallLog).flush();
  const rows = await hub.app
    .get(DataSource)
    .manager.find(CallEntity, { where: { endpoint: '$smart/test' }, order: { id: 'ASC' } });
  expect(rows).toMatchObject([
    { principalName: 'first key', serverName: 'test', name: 'sleep', outcome: 'ok' },
    { name: 'reply', outcome: 'tool_error' },
    { serverName: null, outcome: 'refused' },
  ]);
  expect(rows[0].durationMs).toBeGreaterThan(25);

  const story = hub.log.filter((line) => line.session === session && line.msg !== 'Message received');
  expect(story).toMatchObject([
    { level: 'info', msg: 'Session opened', endpoint: '$smart/test', principal: 'first key' },
    { level: 'debug', msg: 'Searched', query: 'echo' },
    { level: 'debug', msg: 'Called', server: 'test', tool: 'sleep' },
    { level: 'debug', msg: 'Called', tool: 'reply' },
    { level: 'info', msg: 'Session closed', searches: 1, calls: 2 },
  ]);
});
