import type { IncomingHttpHeaders } from 'node:http';
import Negotiator from 'negotiator';

/** Programs ask below these, and must get a 404 they can read where there is no route. */
const RESERVED = /^(api|mcp|sse|messages|rest|health|metrics|oauth|\.well-known)(\/|$)/;
/** The build writes files at the top and in media/. Deeper down, a dot belongs to a name, as in servers/a.b. */
const ASSET = /^(media\/)?\w[\w.-]*\.\w+$/;
const HASHED = /^media\/|-[\w-]{8}\.(js|css)$/;

/** What a GET that no other route has taken asks for. `path` has no leading slash. */
export function targetOf(path: string, headers: IncomingHttpHeaders): 'page' | 'asset' | undefined {
  if (RESERVED.test(path)) return undefined;
  const accepted = new Negotiator({ headers });
  if (path === '' || path === 'index.html') return accepted.mediaType(['text/html']) ? 'page' : undefined;
  if (ASSET.test(path)) return 'asset';
  // By name, since a browser asks for a script or a font with a wildcard.
  return accepted.mediaTypes().includes('text/html') ? 'page' : undefined;
}

export const isHashed = (path: string): boolean => HASHED.test(path);
