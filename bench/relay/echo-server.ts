// A stdio server that costs next to nothing, so that the gateway before it sets the pace. Every tool echoes.
import { createInterface } from 'node:readline';

interface Incoming {
  id?: unknown;
  method: string;
  params: { protocolVersion?: string; arguments?: { text?: string; bytes?: number } };
}

const tools = Array.from({ length: Number(process.argv[2]) }, (_, index) => ({
  name: `tool_${index}`,
  description: `Finds the records of kind ${index} that match a text.`,
  inputSchema: { type: 'object', properties: { text: { type: 'string', description: 'What to look for.' } } },
}));

function resultOf({ method, params }: Incoming): object {
  if (method === 'tools/list') return { tools };
  if (method === 'initialize') {
    const serverInfo = { name: 'echo', version: '1' };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method !== 'tools/call') return {};
  return { content: [{ type: 'text', text: params.arguments?.text ?? 'x'.repeat(params.arguments?.bytes ?? 0) }] };
}

let unsent = '';
createInterface(process.stdin).on('line', (line) => {
  const message = JSON.parse(line) as Incoming;
  if (message.id === undefined) return;
  if (!unsent) {
    process.nextTick(() => {
      process.stdout.write(unsent);
      unsent = '';
    });
  }
  unsent += `${JSON.stringify({ jsonrpc: '2.0', id: message.id, result: resultOf(message) })}\n`;
});
