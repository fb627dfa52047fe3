import { elementsOf, isJsonObject, membersOf, toJsonText, withMembers, type JsonObject } from './json-text.ts';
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

/** A tool's result with no content type that a client of this revision would choke on. */
export function toolResultFor(revision: Revision, reply: Reply): Reply {
  const { content } = reply.value;
  if (revision >= '2025-06-18' || !Array.isArray(content)) return reply;
  const standIns = content.map((block) => standInFor(block, revision));
  if (!standIns.some(Boolean)) return reply;
  const blocks = elementsOf(membersOf(reply.text).get('content') ?? '[]').map((text, index) =>
    standIns[index] ? toJsonText(standIns[index]) : text,
  );
  return { kind: reply.kind, value: reply.value, text: withMembers(reply.text, { content: `[${blocks.join()}]` }) };
}
