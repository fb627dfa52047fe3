import { setTimeout as sleep } from 'node:timers/promises';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { bearer, countsOf, fixture, offering, startHub, stopHubs } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, serve, until } from './support/upstreams.ts';
import { exchange, modernRequest, openStream } from './support/wire.ts';

const CAN_BE_ASKED = { elicitation: { form: {}, url: {} } };
const YES = { action: 'accept', content: { ok: true } };
const REGIONAL = {
  name: 'query',
  inputSchema: { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } },
};

let config;
let hub;
let observer;

function optionsOf(method, params, { capabilities = {}, headers = {} } = {}) {
  const request = modernRequest(method, params, capabilities);
  return { ...request, headers: { ...bearer(hub.key), ...request.headers, ...headers } };
}
const ask = (method, params, more?) => exchange(`${hub.url}/mcp`, optionsOf(method, params, more));

beforeAll(async () => {
  config = {
    mcpServers: {
      a: fixture(),
      asker: fixture(),
      db: offering(REGIONAL),
      old: { url: (await serve(CONFORMANCE_FIXTURE, '--era', 'legacy')).url },
      new: { url: (await serve(CONFORMANCE_FIXTURE, '--era', 'modern')).url },
    },
    bearerKeys: [{ name: 'other', token: 'another-key', accessType: 'all' }],
  };
  hub = await startHub({ config });
  await hub.ready();
  observer = await hub.connect();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

test("a legacy server's results get what the modern era requires", async () => {
  const serverInfo = { 'io.modelcontextprotocol/serverInfo': expect.objectContaining({ name: 'toolway' }) };
  const complete = { resultType: 'complete', _meta: serverInfo };
  const cached = { ...complete, ttlMs: 0, cacheScope: 'private' };
  expect((await ask('server/discover')).json.result).toMatchObject({ ...cached, supportedVersions: ['2026-07-28'] });
  expect((await ask('prompts/list')).json.result).toMatchObject(cached);
  const echoed = await ask('tools/call', { name: 'a-reply', arguments: { result: '{ }' } });
  expect([echoed.json.result, echoed.headers['mcp-session-id']]).toEqual([complete, undefined]);
});

test('a list that lacks a server which has yet to start is not to be kept', async () => {
  const lasting = await scriptedServer('modern', { 'tools/list': () => ({ tools: [], ttlMs: 3_600_000 }) });
  const other = await startHub({ config: { mcpServers: { lasting: lasting.entry } } });
  await other.ready();
  const ttl = async () =>
    (await exchange(`${other.url}/mcp`, optionsOf('tools/list', {}, { headers: bearer(other.key) }))).json.result.ttlMs;
  expect(await ttl()).toBe(3_600_000);
  const mcpServers = { lasting: lasting.entry, slow: fixture('--hang') };
  await other.apply({ mcpServers, systemConfig: { calls: { listWaitMs: 0 } } });
  expect(await ttl()).toBe(0);
});

test('a legacy server never sees the modern envelope, nor a task', async () => {
  const params = { name: 'a-received', task: { ttl: 1 }, _meta: { traceparent: 'kept' } };
  const received = JSON.parse((await ask('tools/call', params)).json.result.content[0].text);
  expect(received.params).toEqual({ name: 'received', _meta: { traceparent: 'kept' } });
});

test.each([
  [{ 'mcp-method': undefined }, { region: 'eu' }, 400],
  [{ 'mcp-name': 'a-echo' }, { region: 'eu' }, 400],
  [{ 'mcp-protocol-version': undefined }, { region: 'eu' }, 400],
  [{ 'mcp-param-region': undefined }, { region: 'eu' }, 400],
  [{ 'mcp-param-region': 'us' }, { region: 'eu' }, 400],
  [{ 'mcp-param-region': '=?base64?5qyn5rSy=?=' }, { region: '欧洲' }, 400],
  [{}, {}, 400],
  [{}, { region: 'eu' }, 200],
  [{ 'mcp-param-region': '=?base64?5qyn5rSy?=' }, { region: '欧洲' }, 200],
  [{ 'mcp-param-region': undefined }, { region: null }, 200],
])('the headers %j with the arguments %j get %i', async (changed, args, status) => {
  const headers = { 'mcp-param-region': 'eu', ...changed };
  const response = await ask('tools/call', { name: 'db-query', arguments: args }, { headers });
  expect([response.status, response.json.error?.code]).toEqual([status, status === 200 ? undefined : -32020]);
});

test('closing the request cancels the call', async () => {
  const params = { name: 'a-sleep', arguments: { ms: 50_000 }, _meta: { progressToken: 1 } };
  (await openStream(`${hub.url}/mcp`, optionsOf('tools/call', params))).close();
  await until(async () => (await countsOf(observer, 'a')).cancellations === 1);
});

test('error codes that the modern era lacks are translated', async () => {
  const failing = (error, capabilities) =>
    ask('tools/call', { name: 'a-reply', arguments: { error } }, { capabilities });
  expect((await failing({ code: -32002, message: 'Gone' })).json.error).toEqual({ code: -32602, message: 'Gone' });
  const reserved = await failing({ code: -32022, message: 'Quota used up', data: 1 });
  expect([reserved.status, reserved.json.error]).toEqual([
    200,
    { code: -32603, message: "Quota used up (the server's code: -32022)", data: 1 },
  ]);
  expect((await failing({ code: -32019, message: 'Own' })).json.error).toEqual({ code: -32019, message: 'Own' });
  const page = { mode: 'url', url: 'https://example.com/sign-in', message: 'Sign in' };
  const needsPage = { code: -32042, message: 'Sign in', data: { elicitations: [{ ...page, elicitationId: 'e' }] } };
  const { inputRequests } = (await failing(needsPage, CAN_BE_ASKED)).json.result;
  expect(Object.values(inputRequests)).toEqual([{ method: 'elicitation/create', params: page }]);
  const refused = await failing(needsPage, { elicitation: {} });
  expect([refused.status, refused.json.error.data]).toEqual([
    400,
    { requiredCapabilities: { elicitation: { url: {} } } },
  ]);
});

describe.each(['old', 'new'])('the requestState of the server "%s"', (server) => {
  async function begin() {
    const params = { name: `${server}-test_input_required_result_request_state`, arguments: { b: 1, a: 2 } };
    const { inputRequests, requestState } = (await ask('tools/call', params, { capabilities: CAN_BE_ASKED })).json
      .result;
    const inputResponses = { [Object.keys(inputRequests)[0]]: YES };
    const retry = async (changed = {}, headers = {}) => {
      const again = { ...params, arguments: { a: 2, b: 1 }, inputResponses, requestState, ...changed };
      const { json } = await ask('tools/call', again, { capabilities: CAN_BE_ASKED, headers });
      return json.error?.message ?? json.result.content?.[0].text ?? json.result.resultType;
    };
    return { retry, requestState };
  }

  test('is good once, for its own principal and request', async () => {
    const { retry, requestState } = await begin();
    expect(await retry({ requestState: `${requestState}AAAA` })).toContain('did not issue it');
    expect(await retry({ requestState: 7 })).toContain('did not issue it');
    expect(await retry({ arguments: { a: 3 } })).toContain('another request');
    expect(await retry({}, bearer('another-key'))).toContain('another request');
    expect(await retry()).toContain('state-ok');
    expect(await retry()).toContain('has been used');
  });

  test('asks again for an answer that is missing', async () => {
    expect(await (await begin()).retry({ inputResponses: {} })).toBe('input_required');
  });

  test('expires', async () => {
    await hub.apply({ ...config, systemConfig: { calls: { questionTimeoutMs: 50 } } });
    const { retry } = await begin();
    await sleep(60);
    expect(await retry()).toContain('expired');
    await hub.apply(config);
  });
});

test('a parked call runs once', async () => {
  const params = { name: 'asker-ask', arguments: { method: 'elicitation/create' } };
  const { inputRequests, requestState } = (await ask('tools/call', params, { capabilities: CAN_BE_ASKED })).json.result;
  const retry = { ...params, requestState, inputResponses: { [Object.keys(inputRequests)[0]]: YES } };
  const { json } = await ask('tools/call', retry, { capabilities: CAN_BE_ASKED });
  expect(JSON.parse(json.result.content[0].text).result).toEqual(YES);
  expect((await countsOf(observer, 'asker')).calls.ask).toBe(1);
});

test('a subscription hears what it asked for and may have, and ends with its key', async () => {
  const notifications = { promptsListChanged: true, resourceSubscriptions: ['none://such'] };
  const options = optionsOf('subscriptions/listen', { notifications }, { headers: bearer('another-key') });
  const stream = await openStream(`${hub.url}/mcp`, options);
  await stream.find(Boolean);
  await observer.callTool({ name: 'new-test_trigger_tool_change' });
  await observer.callTool({ name: 'new-test_trigger_prompt_change' });
  await until(() => stream.messages.length > 1);
  await hub.apply({ ...config, bearerKeys: [] });
  await until(() => stream.isClosed);

  const _meta = { 'io.modelcontextprotocol/subscriptionId': 1 };
  expect(stream.messages.map(({ jsonrpc, ...rest }) => jsonrpc && rest)).toEqual([
    {
      method: 'notifications/subscriptions/acknowledged',
      params: { notifications: { promptsListChanged: true }, _meta },
    },
    { method: 'notifications/prompts/list_changed', params: { _meta } },
    { id: 1, result: { resultType: 'complete', _meta } },
  ]);
});
