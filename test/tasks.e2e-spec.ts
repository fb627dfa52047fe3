import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { EVERYTHING } from './support/everything.ts';
import { bearer, call, startHub, stopHubs, textOf } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, until } from './support/upstreams.ts';

const RESEARCH = 'all-simulate-research-query';

let slow;
let hub;

beforeAll(async () => {
  const tool = (name) => ({ name, inputSchema: { type: 'object' }, execution: { taskSupport: 'required' } });
  slow = await scriptedServer('legacy', {
    'tools/list': () => ({ tools: [tool('endless'), tool('prompt')] }),
    'tools/call': ({ name }) =>
      name === 'endless' ? { task: { taskId: 't1' } } : { content: [{ type: 'text', text: 'at once' }] },
    'tasks/result': () => new Promise(() => undefined),
  });
  const mcpServers = {
    all: { command: process.execPath, args: [EVERYTHING] },
    slow: slow.entry,
    hasty: { ...slow.entry, options: { timeout: 3000 } },
  };
  hub = await startHub({ config: { mcpServers } });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

describe('a tool that its server runs only as a task', () => {
  test('is a plain tool to a legacy client, questions included', async () => {
    const client = await hub.connect('/mcp', bearer(hub.key), { capabilities: { elicitation: {} } });
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { interpretation: 'snake' } }));
    await client.listTools();
    const result = await client.callTool({ name: RESEARCH, arguments: { topic: 'python', ambiguous: true } });
    expect(textOf(result)).toContain('Research Report: python (snake)');
    expect(JSON.stringify(result)).not.toContain('related-task');
  });

  test('and to a modern one, through call_tool', async () => {
    const client = await hub.connectModern('/mcp/$smart');
    const args = { toolName: RESEARCH, arguments: { topic: 'tides' } };
    expect(await call(client, 'call_tool', args)).toContain('Research Report: tides');
  });

  test('may answer with no task after all', async () => {
    expect(await call(await hub.connect(), 'slow-prompt')).toBe('at once');
  });

  test('has its task cancelled when the time is up', async () => {
    await expect(call(await hub.connect(), 'hasty-endless')).rejects.toThrow('within 3000 ms');
    await until(() => slow.received('tasks/cancel').length > 0);
    expect(slow.received('tasks/cancel')).toEqual([{ taskId: 't1' }]);
  });
});
