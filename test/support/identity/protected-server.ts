import { text } from 'node:stream/consumers';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import { serve } from '../loopback.ts';

const toolNamed = (name: string, description: string) => ({ name, description, inputSchema: { type: 'object' } });

/**
 * A remote MCP server that takes the tokens of `issuer`, or in X-Api-Key one of `keys`, which are by their holders.
 * `whoami` answers with the holder, `write` needs the scope of that name, `quote` fails with the credential in its
 * answer, and each holder has a tool of their own, `notes_of_<holder>`.
 */
export async function startProtectedServer({
  issuer = undefined as string | undefined,
  keys = {} as Record<string, string>,
  metadata = {},
} = {}) {
  const { url: origin, close } = await serve((request, response) => void answer(request, response));
  const url = `${origin}/mcp`;
  const state = {
    issuer,
    /** The headers of each request to its endpoint. */
    seen: [] as Record<string, string>[],
    /** Tokens that it refuses before their time. */
    refused: new Set<string>(),
    canList: true,
  };
  const keySets = new Map();

  async function holderOf({ authorization = '', 'x-api-key': key }) {
    const name = Object.keys(keys).find((holder) => keys[holder] === key);
    if (name) return { sub: name, scope: 'read write' };
    const token = authorization.replace('Bearer ', '');
    if (!state.issuer || state.refused.has(token)) return undefined;
    if (!keySets.has(state.issuer)) keySets.set(state.issuer, createRemoteJWKSet(new URL(`${state.issuer}/jwks`)));
    return (await jwtVerify(token, keySets.get(state.issuer), { audience: url }).catch(() => undefined))?.payload;
  }

  async function answer(request, response) {
    const json = (body) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const challenge = (status, fields) => {
      const pointer = `Bearer ${fields}, resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
      response.writeHead(status, state.issuer ? { 'www-authenticate': pointer } : {}).end();
    };
    if (state.issuer && request.url === '/.well-known/oauth-protected-resource/mcp') {
      return json({ resource: url, authorization_servers: [state.issuer], ...metadata });
    }
    if (request.url !== '/mcp') return response.writeHead(404).end();
    state.seen.push(request.headers);
    const body = await text(request);
    const holder = await holderOf(request.headers);
    if (!holder) return challenge(401, 'scope="read"');
    if (request.method !== 'POST') return response.writeHead(405).end();

    const { id, method, params } = JSON.parse(body);
    const result = (value) => json({ jsonrpc: '2.0', id, result: value });
    if (id === undefined) return response.writeHead(202).end();
    if (method === 'ping') return result({});
    if (method === 'initialize') {
      return result({
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'notes', version: '1' },
      });
    }
    if (method === 'tools/list') {
      if (!state.canList) return response.writeHead(503).end();
      const own = toolNamed(`notes_of_${holder.sub}`, `Reads the notebook of ${holder.sub}`);
      return result({
        tools: [
          toolNamed('whoami', 'Says whose account this is'),
          toolNamed('write', 'Writes a note'),
          toolNamed('quote', 'Fails'),
          own,
        ],
      });
    }
    if (method !== 'tools/call')
      return json({ jsonrpc: '2.0', id, error: { code: -32601, message: 'Method not found' } });
    if (params.name === 'quote')
      return response.writeHead(500).end(`Cannot use ${request.headers.authorization ?? request.headers['x-api-key']}`);
    if (params.name === 'write' && !holder.scope?.includes('write'))
      return challenge(403, 'error="insufficient_scope", scope="write"');
    return result({ content: [{ type: 'text', text: `${params.name}: ${holder.sub}` }] });
  }

  return Object.assign(state, { url, close });
}
