import { CallEntity, CallLog } from '@toolway/activity';
import { DataSource } from 'typeorm';
import { call, fixture, offering, startHub, stopHubs } from './support/hub.ts';

const FORECAST = {
  name: 'getForecast',
  description: 'The weather for the coming days.',
  inputSchema: { type: 'object', properties: { city: { type: 'string' } } },
  annotations: { readOnlyHint: true },
};

const APP_ONLY = { name: 'redrawForecast', _meta: { ui: { visibility: ['app'] } } };

let config;
let hub;
let client;

const search = async (args) => JSON.parse(await call(client, 'search_tools', args));

beforeAll(async () => {
  const mcpServers = {
    weather: { ...offering(FORECAST, 'status', APP_ONLY), description: 'Rain or shine' },
    maps: offering({ name: 'route', description: '规划两地之间的驾车路线' }, 'status'),
    test: fixture(),
  };
  config = { mcpServers };
  hub = await startHub({ config });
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

test('a wrong name is answered with the near ones', async () => {
  expect(await call(client, 'call_tool', { toolName: 'get_forcast' })).toContain('Did you mean: weather-getForecast?');
  expect(await call(client, 'describe_tool', { toolName: 'zzzz' })).toContain('Find it with search_tools');
});

test('a failure over wrong arguments brings the schema, and any other stays as it is', async () => {
  const { inputSchema } = JSON.parse(await call(client, 'describe_tool', { toolName: 'test-reply' })).tool;
  const fail = async (text) => {
    const result = { content: [{ type: 'text', text }], isError: true };
    const { content } = await client.callTool({
      name: 'call_tool',
      arguments: { toolName: 'reply', arguments: { result } },
    });
    return content.map((block) => block.text);
  };
  expect(await fail('Out of paper')).toEqual(['Out of paper']);
  expect(await fail('Input validation error')).toEqual([
    'Input validation error',
    `The inputSchema of test-reply is: ${JSON.stringify(inputSchema)}`,
  ]);
});

test('one server can be paged through, and searched alone', async () => {
  const first = await search({ serverName: 'weather', limit: 1 });
  const second = await search({ serverName: 'weather', offset: first.metadata.nextOffset });
  expect([...first.tools, ...second.tools].map(({ toolName }) => toolName)).toEqual(['getForecast', 'status']);
  expect(second.metadata).toEqual({ totalResults: 2 });
  expect((await search({ serverName: 'weather', query: 'status', limit: 1 })).tools).toMatchObject([
    { name: 'weather-status' },
  ]);
  expect((await search({ serverName: 'maps', query: 'forecast' })).metadata.hint).toMatch(
    /^No tool of "maps" fits.* serverName to search every server/,
  );
});

test('the results of a query can be paged through', async () => {
  const query = 'status';
  const first = await search({ query, limit: 1 });
  const rest = await search({ query, offset: first.metadata.nextOffset });
  expect(first.metadata.nextOffset).toBe(1);
  expect([...first.tools, ...rest.tools]).toEqual((await search({ query })).tools);
  expect(rest.metadata.nextOffset).toBeUndefined();
});

test('progressiveDisclosure leaves schemas to describe_tool, and serverDescriptionMode describes servers', async () => {
  const smartRouting = { progressiveDisclosure: true, serverDescriptionMode: 'full' };
  const description = async () => (await client.listTools()).tools[0].description;
  expect(await description()).toContain('Servers: maps, test, weather.');
  await hub.apply({ ...config, systemConfig: { smartRouting } });
  expect(await description()).toMatch(/describe_tool.*weather \(Rain or shine\)/);
  expect((await search({ query: 'forecast' })).tools[0]).not.toHaveProperty('inputSchema');
  await hub.apply(config);
});

test('call_tool tells of tags only where they choose between instances', async () => {
  const properties = async () => Object.keys((await client.listTools()).tools[2].inputSchema.properties);
  expect(await properties()).toEqual(['toolName', 'arguments']);
  const maps = { ...config.mcpServers.maps, instances: [{}, { tags: { env: 'dev' } }] };
  await hub.apply({ mcpServers: { ...config.mcpServers, maps } });
  expect(await properties()).toContain('requestOptions');
  await hub.apply(config);
});

test('a long schema comes in outline, and whole from describe_tool', async () => {
  const withNote = (length) => ({
    type: 'object',
    properties: { note: { type: 'string', description: 'x'.repeat(length) } },
    required: ['note'],
  });
  const long = offering(
    { name: 'huge', inputSchema: withNote(7000) },
    { name: 'large', inputSchema: withNote(3000) },
    { name: 'small', inputSchema: withNote(1000) },
  );
  await hub.apply({ ...config, mcpServers: { ...config.mcpServers, long } });
  await hub.ready('long');
  const note = { type: 'string', description: `${'x'.repeat(120)}…` };
  const outlined = { inputSchema: { ...withNote(0), properties: { note } }, hint: expect.stringContaining('outline') };

  const { tools } = await search({ serverName: 'long' });
  expect(tools).toMatchObject([outlined, outlined, { inputSchema: withNote(1000) }]);
  expect(tools[2]).not.toHaveProperty('hint');
  expect((await search({ query: 'large' })).tools[0].inputSchema).toEqual(withNote(3000));
  expect((await search({ query: 'huge' })).tools[0]).toMatchObject(outlined);
  expect(await call(client, 'call_tool', { toolName: 'huge', note: 'misplaced' })).toContain(
    `in outline: ${JSON.stringify(tools[0].inputSchema)}`,
  );
  const { tool } = JSON.parse(await call(client, 'describe_tool', { toolName: 'huge' }));
  expect(tool.inputSchema).toEqual(withNote(7000));
  await hub.apply(config);
});

test.each([
  ['search_tools', { serverName: 'nope' }, 'Servers: maps, test, weather'],
  ['search_tools', { serverName: 'Weather' }, 'Servers: weather, maps, test'],
  ['search_tools', { q: 'rain' }, '"query" is missing. The call has only "q".'],
  ['search_tools', { query: '  ' }, '"query"'],
  ['search_tools', { query: 'x', limit: 'many' }, '"limit"'],
  ['call_tool', { name: 'route' }, '"toolName" is missing. The call has only "name".'],
  ['call_tool', { toolName: 7 }, '"toolName" must be the name of a tool.'],
  ['call_tool', { toolName: 'route', arguments: '{"a":1' }, 'not valid JSON'],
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
    { serverName: null, name: 'search_tools', outcome: 'ok' },
    { principalName: 'first key', serverName: 'test', name: 'sleep', outcome: 'ok' },
    { name: 'reply', outcome: 'tool_error' },
    { serverName: null, outcome: 'refused' },
  ]);
  expect(rows[1].durationMs).toBeGreaterThan(25);

  const story = hub.log.filter((line) => line.session === session && line.msg !== 'Message received');
  expect(story).toMatchObject([
    { level: 'info', msg: 'Session opened', endpoint: '$smart/test', principal: 'first key' },
    { level: 'debug', msg: 'Searched', query: 'echo' },
    { level: 'debug', msg: 'Called', server: 'test', tool: 'sleep' },
    { level: 'debug', msg: 'Called', tool: 'reply' },
    { level: 'info', msg: 'Session closed', searches: 1, calls: 2 },
  ]);
});
