import { HubError } from '@toolway/access';
import { modeSchema, type Mode } from '@toolway/settings';
import type { Snapshot } from './snapshot.ts';

const MAX_QUOTED_LENGTH = 200;

/** Where a client connects: what follows `/mcp` or `/sse`. */
export interface Endpoint {
  /** For people, such as `$smart/dev`. Empty for the hub as a whole. */
  readonly path: string;
  /** The same for every way to write the path, and unchanged by a rename. */
  readonly id: string;
  /** The mode that the path asks for, if it names one. */
  readonly mode: Mode | undefined;
  readonly groupId: string | undefined;
  readonly serverId: string | undefined;
}

/** Every server under its public names, whatever routes and modes are set. It has no MCP address. */
export const WHOLE_HUB: Endpoint = { path: '', id: 'all::', mode: 'all', groupId: undefined, serverId: undefined };

/** The same for a group. */
export const groupEndpoint = ({ id, name }: { id: string; name: string }): Endpoint => ({
  ...WHOLE_HUB,
  path: name,
  id: `${WHOLE_HUB.id}${id}`,
  groupId: id,
});

/** Throws for a path that names nothing, or a kind of route that is turned off. */
export function endpointAt({ settings, groups, servers }: Snapshot, path: string): Endpoint {
  const [, modeName, name = ''] = /^(?:\$([^/]*)\/?)?(.*?)\/?$/s.exec(path) ?? [];
  const mode = modeSchema.exclude(['all']).safeParse(modeName).data;
  if (modeName !== undefined && !mode) throw unknown(path);
  const endpoint = (label: string, groupId?: string, serverId?: string): Endpoint => ({
    path: [mode && `$${mode}`, label].filter(Boolean).join('/'),
    id: `${mode ?? ''}:${serverId ?? ''}:${groupId ?? ''}`,
    mode,
    groupId,
    serverId,
  });

  if (name === '') {
    if (settings['routing.enableGlobalRoute']) return endpoint('');
    throw disabled(
      'The route to all servers',
      'enableGlobalRoute',
      'Add the name of a group or server to the address.',
    );
  }
  const byId = groups.get(name);
  const named = [...groups.values()].find((group) => group.name === name);
  const group = settings['routing.enableGroupNameRoute'] ? (named ?? byId) : byId;
  if (group) return endpoint(group.name, group.id);
  if (named) throw disabled('The route by group name', 'enableGroupNameRoute', "Use the group's id.");
  const server = [...servers.values()].find((candidate) => candidate.name === name);
  if (server) return endpoint(server.name, undefined, server.id);
  throw unknown(path);
}

/** The path that leads to the endpoint with this id now. Nothing once its group or server is gone. */
export function pathOfEndpoint({ groups, servers }: Snapshot, id: string): string | undefined {
  const [mode, serverId = '', groupId = ''] = id.split(':');
  const name = serverId || groupId ? (servers.get(serverId) ?? groups.get(groupId))?.name : '';
  return name === undefined ? undefined : [mode && `$${mode}`, name].filter(Boolean).join('/');
}

const unknown = (path: string): HubError =>
  new HubError(
    'unknown_endpoint',
    `"${path.slice(0, MAX_QUOTED_LENGTH)}" names no group or server. Check the address.`,
  );

const disabled = (route: string, setting: string, remedy: string): HubError =>
  new HubError('route_disabled', `${route} is turned off (setting routing.${setting}). ${remedy}`);
