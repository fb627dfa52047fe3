import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run, stopCommands, TOOLWAY } from '../support/command.ts';
import { prepareBareStorage } from '../support/database.ts';
import { bearer, fixture, textOf } from '../support/hub.ts';
import { nodeRelease } from '../support/programs.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const DOWNLOAD_MS = 300_000;

let storage;

beforeEach(async () => (storage = await prepareBareStorage()));
afterEach(async () => {
  await stopCommands();
  await storage.dispose();
});

// The oldest release that `engines` admits, and one of the next line.
test.each(['20.19.0', '22.12.0'])(
  'the built hub starts and relays a call on Node %s',
  async (version) => {
    const cwd = storage.dataDir;
    const node = await nodeRelease(version, cwd);

    await writeFile(join(cwd, 'mcp_settings.json'), JSON.stringify({ mcpServers: { a: fixture() } }));
    const hub = run(node, [TOOLWAY, 'start', '--data-dir', cwd], { cwd, variables: storage.variables });
    const url = `${await hub.printed(/running at (\S+)/)}/mcp/$smart`;
    const headers = { ...bearer(await hub.printed(/MCP key +(\S+)/)), ...STATELESS };
    const call = async (name, args) => textOf((await post(url, toolCall(name, args), headers)).json.result);
    expect(await call('call_tool', { toolName: 'a-echo', arguments: { text: 'hi' } })).toBe('hi');
    expect(JSON.parse(await call('search_tools', { query: 'echo' })).tools[0].name).toBe('a-echo');
    expect(await hub.stop()).toBe(0);
    expect(hub.stderr).not.toContain('"level":"error"');
  },
  DOWNLOAD_MS,
);
