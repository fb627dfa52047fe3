// Results in the shapes of MCP-Hub-Lite.
import type { Server } from '@toolway/servers';
import type { Entry, View } from '@toolway/view';

/** Indenting makes a deep schema more than twice as long. */
const MAX_INDENTED = 10_000;

/** Indented, unless it is long. */
export function laidOut(value: unknown): string {
  const compact = JSON.stringify(value);
  return compact.length > MAX_INDENTED ? compact : JSON.stringify(value, undefined, 2);
}

export const briefOf = ({ item, definition, server }: Entry) => ({
  name: item.key,
  description: definition.description ?? '',
  serverName: server.name,
});

export const toolsOf = (view: View, server: Server): Entry[] =>
  view.findable.filter((entry) => entry.server === server);
