import { call, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';

let hub;

const warnings = () => hub.log.filter(({ msg }) => msg === 'A name matches nothing').map(({ problem }) => problem);

afterEach(stopHubs);

test('a name that fits no tool is reported once, with the near one', async () => {
  const files = offering('read_file', 'delete_file');
  const config = {
    mcpServers: {
      fs: { ...files, disabledTools: ['delete_fiel', 'fs-read_file'], pinnedTools: ['zzz'] },
      lost: { command: 'toolway-no-such-command', disabledTools: ['anything'] },
    },
    groups: [
      { name: 'g', servers: [{ name: 'fs', tools: ['fs-read_file', 'delete_file'], pinnedTools: ['readFile'] }] },
    ],
  };
  hub = await startHub({ config });
  await until(() => warnings().length > 0);
  await hub.apply({ ...config, groups: [...config.groups, { name: 'h', servers: [{ name: 'fs', prompts: ['p'] }] }] });
  await until(() => warnings().length > 4);
  expect(warnings()).toEqual([
    'The server has no tool "delete_fiel" to disable. Did you mean "delete_file"?',
    'The server has no tool "zzz" to pin.',
    'The server has no tool "fs-read_file" for the group "g" to select. Did you mean "read_file"?',
    'The server has no tool "readFile" for the group "g" to pin. Did you mean "read_file"?',
    'The server has no prompt "p" for the group "h" to select.',
  ]);
});

test('a name is reported when its tool goes', async () => {
  hub = await startHub({ config: { mcpServers: { a: { ...fixture('--tools', '1'), disabledTools: ['tool_0'] } } } });
  await hub.ready();
  const client = await hub.connect();
  await namesOf(client);
  expect(warnings()).toEqual([]);
  await call(client, 'a-set_tools', { tools: [] });
  await until(() => warnings().length === 1);
});

test('an override may name a tool as it is listed, however that was rewritten', async () => {
  const tools = offering('keep', 'a.b', 'plain', 'x'.repeat(70));
  hub = await startHub({ config: { mcpServers: { 'my files': tools, 文件: tools } } });
  await hub.ready();
  const client = await hub.connect();
  const listed = await namesOf(client);
  const [kept, denied] = [true, false].map((is) => listed.filter((name) => name.includes('keep') === is));
  const disabling = (isOwn) => ({
    ...tools,
    tools: { plain: { description: 'New' } },
    disabledTools: denied.filter(isOwn),
  });
  const mcpServers = {
    'my files': disabling((name) => /^my/.test(name)),
    文件: disabling((name) => !/^my/.test(name)),
  };
  expect(denied).toHaveLength(6);

  await hub.apply({ mcpServers });
  expect(await namesOf(client)).toEqual(kept);
  expect(await namesOf(await hub.connect('/mcp/my files'))).toEqual(['keep']);
  await hub.apply({ mcpServers, systemConfig: { nameSeparator: '__' } });
  expect(await namesOf(client)).not.toContain('my_files__plain');
});

test("a tool whose own name is another's public name keeps its override to itself", async () => {
  hub = await startHub({ config: { mcpServers: { a: { ...offering('x', 'a-x'), disabledTools: ['a-a-x'] } } } });
  await hub.ready();
  expect(await namesOf(await hub.connect())).toEqual(['a-x']);
});

test('a server whose name was rewritten is known by the prefix that its tools have', async () => {
  const mcpServers = { 'my files': fixture('--instructions', 'Be kind.'), 'not here': { command: 'toolway-no-such' } };
  hub = await startHub({ config: { mcpServers } });
  await hub.ready('my files');
  const client = await hub.connect();
  expect(client.getInstructions()).toContain('its tools begin with "my_files-"');
  await expect(call(client, 'not_here-echo')).rejects.toThrow('"not here" is not running');
});
