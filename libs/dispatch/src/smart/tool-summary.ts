import { membersOf, objectOf, toJsonText, withMembers, type JsonText } from '@toolway/protocol';
import type { Entry } from '@toolway/view';

/** Some servers put a manual in each description. `describe_tool` has the rest. */
const MAX_DESCRIPTION = { full: 1000, brief: 200 };
/** Those of large REST services run to tens of thousands, and ten of them would fill the context that a search saves. */
const MAX_SCHEMA = 6000;
const LEFT_OUT = '"Its inputSchema is long. Read it with describe_tool."';

function identity({ name, server, item }: Entry): [string, JsonText][] {
  return [
    ['name', toJsonText(name)],
    ['serverName', toJsonText(server.name)],
    ['toolName', toJsonText(item.key)],
  ];
}

export function shortened(text: unknown, length: number): string {
  const whole = typeof text === 'string' ? text.trim() : '';
  return whole.length <= length ? whole : `${whole.slice(0, length).replace(/\p{Cs}$/u, '')}…`;
}

/** What an agent needs in order to choose a tool and, unless it is brief, to call it. */
export function summaryOf(entry: Entry, detail: 'full' | 'brief', similarity?: number, isFirst = true): JsonText {
  const whole = detail === 'full' ? membersOf(entry.text).get('inputSchema') : undefined;
  const inputSchema = isFirst || (whole?.length ?? 0) <= MAX_SCHEMA ? whole : undefined;
  return objectOf([
    ...identity(entry),
    ['description', toJsonText(shortened(entry.definition.description, MAX_DESCRIPTION[detail]))],
    ['inputSchema', inputSchema && withMembers(inputSchema, { $schema: undefined })],
    ['hint', inputSchema === whole ? undefined : LEFT_OUT],
    ['similarity', similarity === undefined ? undefined : String(Number(similarity.toFixed(2)))],
  ]);
}

/** The whole definition, as `text` has it, and whose it is. */
export const detailsOf = (entry: Entry, text: JsonText): JsonText =>
  objectOf(new Map([...identity(entry), ...membersOf(text), ...identity(entry)]));
