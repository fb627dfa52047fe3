import {
  elementsOf,
  isJsonObject,
  membersOf,
  parseJson,
  toJsonText,
  withMembers,
  type JsonObject,
} from './json-text.ts';
import type { Reply } from './messages.ts';
import type { Revision } from './revisions.ts';

const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Content types that not every revision has, and what stands in for each where it is lacking. */
const LATER_TYPES = new Map<unknown, { since: Revision; standIn: (block: JsonObject) => JsonObject }>([
  [
    'audio',
    {
      since: '2025-03-26',
      standIn: ({ data, mimeType }) => ({ type: 'resource', resource: { uri: 'audio:inline', mimeType, blob: data } }),
    },
  ],
  [
    'resource_link',
    {
      since: '2025-06-18',
      standIn: ({ uri, name, description }) => ({
        type: 'text',
        text: [`Resource ${textOf(name)}: ${textOf(uri)}`, textOf(description)].join('\n').trim(),
      }),
    },
  ],
]);

function standInFor(block: unknown, revision: Revision): JsonObject | undefined {
  if (!isJsonObject(block)) return undefined;
  const type = LATER_TYPES.get(block.type);
  return type && revision < type.since ? { ...type.standIn(block), annotations: block.annotations } : undefined;
}

/** A tool's result or a prompt with no content type that a client of this revision would choke on. */
export function contentFor(revision: Revision, reply: Reply): Reply {
  if (revision >= '2025-06-18' || reply.kind === 'error') return reply;
  const isPrompt = Array.isArray(reply.value.messages);
  const list = isPrompt ? 'messages' : 'content';
  const elements = reply.value[list];
  const blockOf = (element: unknown): unknown => (isPrompt && isJsonObject(element) ? element.content : element);
  if (!Array.isArray(elements) || !elements.some((element) => standInFor(blockOf(element), revision))) return reply;

  const texts = elementsOf(membersOf(reply.text).get(list) ?? '[]').map((text) => {
    const standIn = standInFor(blockOf(parseJson(text)), revision);
    if (!standIn) return text;
    return isPrompt ? withMembers(text, { content: toJsonText(standIn) }) : toJsonText(standIn);
  });
  return { ...reply, text: withMembers(reply.text, { [list]: `[${texts.join()}]` }) };
}
