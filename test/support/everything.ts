import { fileURLToPath } from 'node:url';
import { serve } from './upstreams.ts';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** The MCP project's reference server. */
export const EVERYTHING = pathOf('../../node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** Runs it on loopback, and gives its server entry. */
export async function serveEverything(type: 'streamable-http' | 'sse') {
  const [transport, path] = type === 'sse' ? ['sse', '/sse'] : ['streamableHttp', '/mcp'];
  const { url } = await serve('--import', pathOf('../fixtures/listen-on-loopback.mjs'), EVERYTHING, transport);
  return { type, url: url + path };
}
