// A stdio server that takes one message at a time, and whose tool waits 50 ms.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'slow', version: '1' },
  },
  'tools/list': { tools: [{ name: 'wait', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'waited' }] },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method } = JSON.parse(line) as { id?: unknown; method: string };
  if (method === 'tools/call') await sleep(50);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} }));
}
