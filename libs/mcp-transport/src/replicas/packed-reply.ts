import { parseJson, type JsonObject, type Reply } from '@toolway/protocol';

/** Only the text travels, since it alone keeps large numbers exact. */
export type PackedReply = Pick<Reply, 'kind' | 'text'>;

export const packReply = ({ kind, text }: Reply): PackedReply => ({ kind, text });

export const unpackReply = ({ kind, text }: PackedReply): Reply => ({
  kind,
  text,
  value: parseJson(text) as JsonObject,
});
