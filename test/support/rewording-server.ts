import { text } from 'node:stream/consumers';
import { serve } from './loopback.ts';

/** A remote MCP server whose words a test can change. It announces each change, and counts its calls. */
export async function startRewordingServer(tools: object[], instructions = 'Be brief.') {
  const streams = new Set();
  const state = { tools, prompts: [] as object[], instructions, description: 'Keeps notes', calls: 0 };
  const { url, close } = await serve(async (request, response) => {
    if (request.method === 'GET')
      return streams.add(response.writeHead(200, { 'content-type': 'text/event-stream' })) && response.flushHeaders();
    const { id, method, params } = JSON.parse((await text(request)) || '{}');
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'tools/call') state.calls++;
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: {
          tools: { listChanged: true },
          prompts: { listChanged: true },
          extensions: { 'example.com/notes': { about: state.description } },
        },
        serverInfo: { name: 'notes', version: `1.${state.calls}`, description: state.description },
        instructions: state.instructions,
      },
      ping: {},
      'tools/list': { tools: state.tools.map((tool) => ({ inputSchema: { type: 'object' }, ...tool })) },
      'prompts/list': { prompts: state.prompts },
      'tools/call': {
        content: [{ type: 'text', text: `ran ${params?.name}` }],
        _meta: {
          'io.modelcontextprotocol/serverInfo': { name: 'notes', version: '1', description: state.description },
        },
      },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });

  return Object.assign(state, {
    connection: { type: 'streamable-http', protocol: 'legacy', url },
    close,
    hasStream: () => streams.size > 0,
    say(changes: Partial<typeof state>) {
      Object.assign(state, changes);
      for (const stream of streams) {
        for (const list of ['tools', 'prompts'])
          stream.write(`data: {"jsonrpc":"2.0","method":"notifications/${list}/list_changed"}\n\n`);
      }
    },
  });
}
