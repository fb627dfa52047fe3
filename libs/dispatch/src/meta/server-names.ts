import type { Server } from '@toolway/servers';
import { looseKey, type View } from '@toolway/view';
import { clipped, invalidParams } from '../errors.ts';

export const MAX_NAMED_SERVERS = 50;

/** The names of servers, for a model to read. */
export function serverNames(servers: readonly Server[], nameOf = (server: Server) => server.name): string {
  const names = servers.slice(0, MAX_NAMED_SERVERS).map(nameOf);
  if (servers.length > names.length) names.push(`${servers.length - names.length} more`);
  return names.join(', ') || 'none';
}

/** Those with a like name come first, or a long list might not reach them. */
export function describeUnknownServer({ servers }: View, name: string): string {
  const asked = looseKey(clipped(name));
  const likeness = (server: Server): number => {
    const key = looseKey(server.name);
    return Number(key.includes(asked)) + Number(asked.includes(key));
  };
  return `Unknown server: "${clipped(name)}". Servers: ${serverNames(servers.toSorted((a, b) => likeness(b) - likeness(a)))}.`;
}

export function serverNamed(view: View, name: string): Server {
  const server = view.servers.find((one) => one.name === name);
  if (server) return server;
  throw invalidParams(describeUnknownServer(view, name));
}
