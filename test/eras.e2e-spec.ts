import * as types from '@modelcontextprotocol/sdk/types.js';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { bearer, call, startHub, stopHubs } from './support/hub.ts';
import { cleanUp, serve, until } from './support/upstreams.ts';

const SERVERS = ['legacy_http', 'modern_http', 'dual_http', 'legacy_stdio', 'modern_stdio'];
const WATCHED = 'test://watched-resource';
const SCHEMAS = {
  'elicitation/create': types.ElicitRequestSchema,
  'sampling/createMessage': types.CreateMessageRequestSchema,
  'notifications/message': types.LoggingMessageNotificationSchema,
  'notifications/resources/updated': types.ResourceUpdatedNotificationSchema,
  'notifications/prompts/list_changed': types.PromptListChangedNotificationSchema,
};

let hub;

beforeAll(async () => {
  const http = async (...flags) => ({ url: (await serve(CONFORMANCE_FIXTURE, ...flags)).url });
  const stdio = (era) => ({ command: process.execPath, args: [CONFORMANCE_FIXTURE, '--stdio', '--era', era] });
  const mcpServers = {
    legacy_http: await http('--era', 'legacy'),
    modern_http: await http('--era', 'modern'),
    dual_http: await http(),
    legacy_stdio: stdio('legacy'),
    modern_stdio: stdio('modern'),
  };
  hub = await startHub({ config: { mcpServers } });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

/** A client that answers every question in its own name, and notes all that it hears. */
async function connect(kind, { name = 'Ada', path = '', capabilities = { elicitation: {}, sampling: {} } } = {}) {
  const client = await (kind === 'modern'
    ? hub.connectModern(`/mcp${path}`, bearer(hub.key), { capabilities })
    : hub.connect(`${kind === 'sse' ? '/sse' : '/mcp'}${path}`, bearer(hub.key), { capabilities }));
  const heard = [];
  const keyOf = (method) => (kind === 'modern' ? method : SCHEMAS[method]);
  const answer = (method, result) => client.setRequestHandler(keyOf(method), (asked) => (heard.push(asked), result));
  if (capabilities.elicitation) answer('elicitation/create', { action: 'accept', content: { name, color: 'red' } });
  if (capabilities.sampling) {
    answer('sampling/createMessage', { role: 'assistant', model: 'm', content: { type: 'text', text: name } });
  }
  for (const method of Object.keys(SCHEMAS).filter((one) => one.startsWith('notifications/'))) {
    client.setNotificationHandler(keyOf(method), (told) => void heard.push(told));
  }
  const callWith = (params, options) =>
    kind === 'modern' ? client.callTool(params, options) : client.callTool(params, undefined, options);
  return { client, callWith, heard: (method) => heard.filter((one) => one.method === method) };
}

describe.each(['legacy', 'sse', 'modern'])('a %s client', (kind) => {
  describe.each(SERVERS)('before %s', (server) => {
    test('is asked each question once, through call_tool too', async () => {
      const { client, heard } = await connect(kind, { path: '/$smart' });
      const toolName = `${server}-test_input_required_result_multi_round`;
      expect(await call(client, 'call_tool', { toolName })).toMatch(/state-ok.*Ada.*red/);
      expect(heard('elicitation/create').map(({ params }) => params.message.slice(0, 6))).toEqual(['Step 1', 'Step 2']);
      expect(await call(client, `${server}-test_sampling`, { prompt: 'Who?' })).toContain('Ada');
      const { messages } = await client.getPrompt({ name: `${server}-test_input_required_result_prompt` });
      expect(messages).not.toEqual([]);
      expect(heard('elicitation/create')).toHaveLength(3);
    });

    test('is not asked what it cannot answer', async () => {
      const { client } = await connect(kind, { capabilities: {} });
      const outcome = await call(client, `${server}-test_sampling`, { prompt: 'Who?' }).catch(({ message }) => message);
      expect(outcome).toMatch(/sampling/i);
    });

    test('gets its progress and the logs of its level', async () => {
      const { client, callWith, heard } = await connect(kind);
      const steps = [];
      await callWith(
        { name: `${server}-test_tool_with_progress` },
        { onprogress: ({ progress }) => steps.push(progress) },
      );
      // The SDKs drop a progress notification that arrives together with the result.
      expect(steps.slice(0, 2)).toEqual([0, 50]);

      for (const level of ['error', 'info']) {
        if (kind !== 'modern') await client.setLoggingLevel(level);
        const _meta = kind === 'modern' ? { 'io.modelcontextprotocol/logLevel': level } : undefined;
        await callWith({ name: `${server}-test_tool_with_logging`, _meta });
      }
      await until(() => heard('notifications/message').length >= 3);
      expect(heard('notifications/message')).toHaveLength(3);
      await client.close();
    });

    test('hears of changes to a resource and to a list', async () => {
      const { client, heard } = await connect(kind, { path: `/${server}` });
      if (kind === 'modern') await client.listen({ promptsListChanged: true, resourceSubscriptions: [WATCHED] });
      else await client.subscribeResource({ uri: WATCHED });
      // A legacy SDK client opens its stream some time after it connects.
      await call(client, 'test_trigger_prompt_change');
      await until(() => heard('notifications/prompts/list_changed').length > 0);
      await call(client, 'test_trigger_resource_change');
      await until(() => heard('notifications/resources/updated').length > 0);
      expect(heard('notifications/resources/updated')).toMatchObject([{ params: { uri: WATCHED } }]);
      await client.close();
    });
  });
});

test.each(['legacy_http', 'modern_http', 'modern_stdio'])(
  'clients at once on %s each get their own',
  async (server) => {
    const names = ['legacy', 'modern', 'legacy', 'modern'].map((kind, at) => [kind, `client-${at}`]);
    const clients = await Promise.all(names.map(([kind, name]) => connect(kind, { name })));
    const answers = await Promise.all(
      clients.map(({ client }, at) => call(client, `${server}-test_sampling`, { prompt: `for-${at}` })),
    );
    for (const [at, { heard }] of clients.entries()) {
      expect(answers[at]).toContain(`client-${at}`);
      expect(heard('sampling/createMessage').map(({ params }) => params.messages[0].content.text)).toEqual([
        `for-${at}`,
      ]);
    }
  },
);

test('on a shared legacy process, a question that may be either of two clients is put to neither', async () => {
  const [waiting, other] = [await connect('legacy'), await connect('legacy')];
  const answers = [];
  waiting.client.setRequestHandler(types.ElicitRequestSchema, () => new Promise((answer) => answers.push(answer)));
  const open = call(waiting.client, 'legacy_stdio-test_streaming_elicitation');
  await until(() => answers.length > 0);

  const refused = call(other.client, 'legacy_stdio-test_sampling', { prompt: 'Secret' });
  expect(await refused.catch(({ message }) => message)).toContain('maxConcurrency');
  expect([...waiting.heard('sampling/createMessage'), ...other.heard('sampling/createMessage')]).toEqual([]);
  answers[0]({ action: 'accept', content: { name: 'Ada' } });
  expect(await open).toContain('Ada');
});
