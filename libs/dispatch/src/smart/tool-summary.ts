import { membersOf, objectOf, toJsonText, type JsonText } from '@toolway/protocol';
import type { Entry } from '@toolway/view';
import { MAX_SCHEMA, schemaWithin } from '../meta/schema-outline.ts';
import { MAX_DESCRIPTION, shortened } from '../meta/shortened.ts';

/** The characters that a result may take. The best is the one most often called, so it has most room. */
const ROOM = {
  best: { description: MAX_DESCRIPTION, schema: MAX_SCHEMA },
  other: { description: MAX_DESCRIPTION, schema: 2000 },
  brief: { description: 200, schema: 0 },
};
const OUTLINED = '"This inputSchema is an outline. describe_tool has the whole."';

function identity({ name, server, item }: Entry): [string, JsonText][] {
  return [
    ['name', toJsonText(name)],
    ['serverName', toJsonText(server.name)],
    ['toolName', toJsonText(item.key)],
  ];
}

/** What an agent needs in order to choose a tool and, unless it is brief, to call it. */
export function summaryOf(entry: Entry, kind: keyof typeof ROOM, similarity?: number): JsonText {
  const room = ROOM[kind];
  const schema = room.schema > 0 ? schemaWithin(entry, room.schema) : undefined;
  return objectOf([
    ...identity(entry),
    ['description', toJsonText(shortened(entry.definition.description, room.description))],
    ['inputSchema', schema?.text],
    ['hint', schema && !schema.isWhole ? OUTLINED : undefined],
    ['similarity', similarity === undefined ? undefined : String(Number(similarity.toFixed(2)))],
  ]);
}

/** The whole definition, as `text` has it, and whose it is. */
export const detailsOf = (entry: Entry, text: JsonText): JsonText =>
  objectOf(new Map([...identity(entry), ...membersOf(text), ...identity(entry)]));
