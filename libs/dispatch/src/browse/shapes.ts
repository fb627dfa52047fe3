// Results in the shapes of MCP-Hub-Lite.
import type { Server } from '@toolway/servers';
import type { Entry, View } from '@toolway/view';

export const indented = (value: unknown): string => JSON.stringify(value, undefined, 2);

export const briefOf = ({ item, definition, server }: Entry) => ({
  name: item.key,
  description: definition.description ?? '',
  serverName: server.name,
});

export const toolsOf = (view: View, server: Server): Entry[] =>
  view.findable.filter((entry) => entry.server === server);
