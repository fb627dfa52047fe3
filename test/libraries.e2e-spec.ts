import { PromptListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { namesIn, startApiHub } from './support/api.ts';
import { CONFORMANCE_FIXTURE } from './support/conformance.ts';
import { bearer, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';

const REVIEW = {
  name: 'code review',
  template: 'Review {{ code }} as {{role}}. Keep {{this}}, and ${HOME}.',
  arguments: [{ name: 'code', required: true }, { name: 'role' }],
};
const GUIDE = { uri: 'docs://style/guide', mimeType: 'text/markdown', content: '# 风格' };

let hub;

beforeAll(async () => {
  hub = await startApiHub({
    config: { mcpServers: { sample: { command: process.execPath, args: [CONFORMANCE_FIXTURE, '--stdio'] } } },
  });
  await hub.admin.post('servers?wait=ready', {
    name: 'house',
    connection: { type: 'library', prompts: [REVIEW, { name: 'greet', template: 'Hello' }], resources: [GUIDE] },
  });
  await hub.ready();
});
afterAll(stopHubs);

it.each(['connect', 'connectModern'])(
  'offers prompts and resources under their own names, beside those of servers (%s)',
  async (connect) => {
    const { token } = await hub.admin.post('keys', { name: connect, grant: { all: true } });
    const client = await hub[connect]('/mcp', bearer(token));
    expect(namesIn((await client.listPrompts()).prompts)).toEqual(
      expect.arrayContaining(['code review', 'greet', 'sample-test_simple_prompt']),
    );
    const { messages } = await client.getPrompt({ name: 'code review', arguments: { code: '{{role}} $&' } });
    expect(messages).toEqual([
      { role: 'user', content: { type: 'text', text: 'Review {{role}} $& as . Keep {{this}}, and ${HOME}.' } },
    ]);
    await expect(client.getPrompt({ name: 'code review' })).rejects.toThrow('required: "code"');
    expect((await client.readResource({ uri: GUIDE.uri })).contents).toEqual([
      { uri: GUIDE.uri, mimeType: 'text/markdown', text: '# 风格' },
    ]);
  },
);

it('holds them to groups and grants, and logs their use', async () => {
  await hub.admin.put('groups/greeters', { members: [{ server: 'house', prompts: ['greet'], resources: [] }] });
  const { token } = await hub.admin.post('keys', { name: 'greeter', grant: { groups: ['greeters'] } });
  const client = await hub.connect('/mcp', bearer(token));
  expect([namesIn((await client.listPrompts()).prompts), (await client.listResources()).resources]).toEqual([
    ['greet'],
    [],
  ]);
  await expect(client.getPrompt({ name: 'code review', arguments: { code: '' } })).rejects.toThrow('Unknown prompt');
  await expect(client.readResource({ uri: GUIDE.uri })).rejects.toThrow('not found');
  await client.getPrompt({ name: 'greet' });
  expect((await hub.admin.items('calls?key=greeter'))[0]).toMatchObject({
    serverName: 'house',
    kind: 'prompt',
    outcome: 'ok',
  });
});

it('takes one at a time, and tells open clients', async () => {
  const client = await hub.client();
  let isTold = false;
  client.setNotificationHandler(PromptListChangedNotificationSchema, () => void (isTold = true));
  await client.listPrompts();
  expect((await hub.admin.send('PUT', 'servers/house/prompts/thank', { template: 'Thanks' })).status).toBe(201);
  await until(() => isTold);
  expect((await client.getPrompt({ name: 'thank' })).messages[0].content.text).toBe('Thanks');

  const path = `servers/house/resources/${encodeURIComponent(GUIDE.uri)}`;
  expect((await hub.admin.send('PUT', path, { content: 'Rewritten' })).status).toBe(200);
  expect((await client.readResource({ uri: GUIDE.uri })).contents[0].text).toBe('Rewritten');
  await hub.admin.delete(path);
  expect((await hub.admin.problem('DELETE', path)).code).toBe('not_found');
  expect((await hub.admin.problem('PUT', 'servers/house/resources/no-uri', { content: '' })).detail).toContain(
    'must be a URI',
  );
  expect((await hub.admin.problem('PUT', 'servers/sample/prompts/x', { template: '' })).code).toBe('wrong_state');
});
