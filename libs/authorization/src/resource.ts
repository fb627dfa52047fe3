import { unescape } from 'node:querystring';

/** The hub's only scope. What a token reaches follows from its user's grants. */
export const SCOPE = 'mcp';

/** What follows `/mcp` or `/sse`, if this is the address of an endpoint of the hub at `address`. */
export function endpointPathIn(resource: string, address: string): string | undefined {
  const [url, base] = [URL.parse(resource), new URL(`${address}/`)];
  if (url?.origin !== base.origin || !url.pathname.startsWith(base.pathname)) return undefined;
  const found = /^(?:mcp|sse)(?:\/(.*))?$/.exec(url.pathname.slice(base.pathname.length));
  return found ? unescape(found[1] ?? '') : undefined;
}

/** Whether it stands for the hub as a whole, as that of a client that names no resource does. */
export const namesNoEndpoint = (resource: string, address: string): boolean =>
  URL.parse(resource.replace(/\/?$/, '/'))?.href === new URL(`${address}/`).href;
