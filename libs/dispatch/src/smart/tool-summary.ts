import { membersOf, objectOf, toJsonText, withMembers, type JsonText } from '@toolway/protocol';
import type { Entry } from '@toolway/view';

function identity({ name, server, item }: Entry): [string, JsonText][] {
  return [
    ['name', toJsonText(name)],
    ['serverName', toJsonText(server.name)],
    ['toolName', toJsonText(item.key)],
  ];
}

/** What an agent needs in order to choose a tool and call it. */
export function summaryOf(entry: Entry, similarity: number): JsonText {
  const members = membersOf(entry.text);
  return objectOf([
    ...identity(entry),
    ['description', members.get('description') ?? '""'],
    ['inputSchema', withMembers(members.get('inputSchema') ?? '{}', { $schema: undefined })],
    ['similarity', String(Number(similarity.toFixed(3)))],
  ]);
}

/** The whole definition, and whose it is. */
export const detailsOf = (entry: Entry): JsonText =>
  objectOf(new Map([...identity(entry), ...membersOf(entry.text), ...identity(entry)]));
