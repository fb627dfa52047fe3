import { serve } from './loopback.ts';

const OFFICIAL = 'io.modelcontextprotocol.registry/official';

/** An entry as a registry gives it. `server` is laid over the fields that every entry needs. */
export const published = (name: string, server: object = {}, standing: object = {}) => ({
  server: { name, description: `About ${name}`, version: '1.0.0', ...server },
  _meta: { [OFFICIAL]: { status: 'active', isLatest: true, ...standing } },
});

export const npmPackage = (identifier: string, more: object = {}) => ({
  registryType: 'npm',
  identifier,
  version: '1.0.0',
  transport: { type: 'stdio' },
  ...more,
});

/** The reading part of a registry's API, version 0.1. Give each server's versions oldest first. */
export async function startRegistry(entries, { token = '' } = {}) {
  const site = await serve((request, response) => {
    const send = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (token && request.headers.authorization !== `Bearer ${token}`) return send(401, { error: 'Unauthorized' });
    const { pathname, searchParams: query } = new URL(request.url, 'http://registry');
    const route = /^\/v0\.1\/servers(?:\/([^/]+)\/versions(?:\/([^/]+))?)?$/.exec(pathname);
    if (!route) return send(404, { error: 'Not found' });

    const [name, version] = route.slice(1).map((part) => part && decodeURIComponent(part));
    const wanted = version ?? query.get('version');
    const found = entries.filter(
      ({ server, _meta }) =>
        (!name || server.name === name) &&
        server.name.toLowerCase().includes((query.get('search') ?? '').toLowerCase()) &&
        (!wanted || (wanted === 'latest' ? _meta[OFFICIAL].isLatest : server.version === wanted)),
    );
    if (name && found.length === 0) return send(404, { error: 'Server not found' });
    if (name) return send(200, version ? found[0] : { servers: found.toReversed() });

    const cursorOf = ({ server }) => `${server.name}:${server.version}`;
    const rest = found.filter((one) => cursorOf(one) > (query.get('cursor') ?? ''));
    const limit = Number(query.get('limit') ?? 30);
    const servers = rest.toSorted((a, b) => (cursorOf(a) < cursorOf(b) ? -1 : 1)).slice(0, limit);
    const nextCursor = rest.length > limit ? cursorOf(servers.at(-1)) : '';
    return send(200, { servers, metadata: { nextCursor, count: servers.length } });
  });
  return { ...site, entries };
}
