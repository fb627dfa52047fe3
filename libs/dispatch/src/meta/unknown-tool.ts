import { nearEntries, type Entry, type View } from '@toolway/view';
import type { UnknownNameError } from '../errors.ts';
import type { MetaTool } from './meta-tool.ts';
import { describeUnknownServer } from './server-names.ts';

const MAX_NEAR_NAMES = 5;

/** What a model is told of a name that means nothing to it, with a next step that leads somewhere on its endpoint. */
export function unknownToolAdvice({ message, target }: UnknownNameError, view: View, own: readonly MetaTool[]): string {
  const { name, serverName } = target;
  if (own.some((tool) => tool.name === name)) return `"${name}" is one of the hub's own tools. Call it directly.`;
  const isServer = (one: string): boolean => view.servers.some((server) => server.name === one);
  if (serverName !== undefined && !isServer(serverName)) return describeUnknownServer(view, serverName);
  if (isServer(name)) {
    return `"${name}" is a server. For its tools, call ${view.mode === 'browse' ? 'list_tools' : 'search_tools'} with ${JSON.stringify({ serverName: name })}.`;
  }
  const { findable } = view;
  if (findable.length === 0) return `${message} This address offers you no tools at present.`;

  // A call that keeps another server's name would fail again, and `browse` asks for one.
  const needsServer = ({ server }: Entry): boolean =>
    serverName === undefined ? view.mode === 'browse' : server.name !== serverName;
  const near = nearEntries(findable, name)
    .slice(0, MAX_NEAR_NAMES)
    .map((entry) => (needsServer(entry) ? `${entry.name} (serverName "${entry.server.name}")` : entry.name));
  return `${message} ${near.length > 0 ? `Did you mean: ${near.join(', ')}?` : 'Find it with search_tools.'}`;
}
