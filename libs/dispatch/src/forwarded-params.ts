import {
  isJsonObject,
  membersOf,
  objectOf,
  toJsonText,
  type JsonText,
  type Payload,
  type RequestOptions,
} from '@toolway/protocol';

/**
 * The caller's params with the server's own name for the item in `field`. A key is sent once, and none that differs
 * from `field` only in case, which some JSON readers ignore: what was authorised must be what the server reads.
 */
export function paramsNaming(members: Map<string, JsonText>, field: string, name: string): JsonText {
  for (const key of members.keys()) {
    if (key.length === field.length && key.toLowerCase() === field) members.delete(key);
  }
  return objectOf(members.set(field, toJsonText(name)));
}

/** Where the caller asks for progress. */
export function progressOf({ value }: Payload, members: Map<string, JsonText>): RequestOptions['progress'] {
  if (!isJsonObject(value._meta) || value._meta.progressToken == null) return undefined;
  const meta = members.get('_meta') ?? '{}';
  return { meta, token: membersOf(meta).get('progressToken') ?? 'null' };
}
