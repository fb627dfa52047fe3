import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { json } from 'node:stream/consumers';

interface Incoming {
  id?: unknown;
  method: string;
  params?: { protocolVersion?: string };
}

/** Serves each list of tools as an MCP server of its own, at `/{its index}`. None of the tools can be called. */
export async function serveCatalog(lists: readonly (readonly object[])[]): Promise<Server> {
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    void json(request).then((body) => {
      const { id, method, params } = body as Incoming;
      if (id === undefined) return response.writeHead(202).end();
      const tools = lists[Number(request.url?.slice(1))];
      const serverInfo = { name: 'catalog', version: '1' };
      const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo };
      const result = method === 'initialize' ? hello : { tools };
      return response.setHeader('content-type', 'application/json').end(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
