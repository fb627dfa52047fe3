import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { serve } from '../loopback.ts';
import { openStream, sendEvent } from '../upstreams.ts';
import { sendJson } from './sites.ts';

export const RESOURCE_METADATA = '/.well-known/oauth-protected-resource/mcp';
export const ISSUER_METADATA = '/.well-known/oauth-authorization-server';

const RESULTS = {
  initialize: { protocolVersion: '2025-03-26', capabilities: { tools: {} }, serverInfo: { name: 'quirky' } },
  'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
  'tools/list': { tools: [{ name: 'run', inputSchema: { type: 'object' } }] },
  'tools/call': { content: [{ type: 'text', text: 'done' }] },
};

/**
 * A server at /mcp that is its own authorization server and approves everyone, for a test to bend as real ones do. Each
 * of `routes` is a JSON document, or a function of the request's fields and the response.
 */
export async function startQuirkyServer(kind: 'legacy' | 'modern' | 'sse' = 'legacy') {
  const { url: origin, close } = await serve((request, response) => void answer(request, response));
  let stream;
  const server = {
    origin,
    url: `${origin}/mcp`,
    close,
    challenge: `Bearer resource_metadata="${origin}${RESOURCE_METADATA}"` as string | string[],
    /** The only access token that it takes. */
    token: randomUUID() as string,
    /** The fields of the requests to each of the routes. */
    received: {} as Record<string, Record<string, unknown>[]>,
    issue: (response, more = {}) =>
      sendJson(response, { access_token: server.token, token_type: 'bearer', refresh_token: randomUUID(), ...more }),
    routes: {
      [RESOURCE_METADATA]: { resource: `${origin}/mcp`, authorization_servers: [origin], scopes_supported: ['read'] },
      [ISSUER_METADATA]: {
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      },
      '/register': (fields, response) => sendJson(response, { ...fields, client_id: 'registered' }, 201),
      '/authorize': ({ redirect_uri: back, state }, response) =>
        response.writeHead(302, { location: `${back}?${new URLSearchParams({ code: 'code', state })}` }).end(),
      '/token': (_, response) => server.issue(response),
    },
  };

  async function answer(request, response) {
    const { pathname, search } = new URL(request.url, origin);
    const body = await text(request);
    const fields = body.startsWith('{') ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body || search));
    if (['/mcp', '/messages'].includes(pathname)) return answerMcp(request, fields, response);
    (server.received[pathname] ??= []).push(fields);
    const route = server.routes[pathname];
    if (typeof route === 'function') route(fields, response);
    else sendJson(response, route ?? {}, route ? 200 : 404);
  }

  /** What is not of its kind is turned away before it asks who calls. */
  function answerMcp({ method: verb, url, headers }, { id, method }, response) {
    if (verb !== (kind === 'sse' && url !== '/messages' ? 'GET' : 'POST')) return response.writeHead(405).end();
    if ((kind === 'modern') !== 'mcp-method' in headers) return response.writeHead(400).end();
    if (headers.authorization !== `Bearer ${server.token}`)
      return response.writeHead(401, { 'www-authenticate': server.challenge }).end();
    if (verb === 'GET') return (stream = openStream(response)).write('event: endpoint\ndata: /messages\n\n');
    const reply = { jsonrpc: '2.0', id, result: RESULTS[method] ?? {} };
    if (id !== undefined && kind !== 'sse') return sendJson(response, reply);
    if (id !== undefined) sendEvent(stream, reply);
    return response.writeHead(202).end();
  }

  return server;
}
