import {
  isJsonObject,
  membersOf,
  objectOf,
  toJsonText,
  type JsonText,
  type Payload,
  type RequestOptions,
} from '@toolway/protocol';
import { useOf, type Target } from './target.ts';

/**
 * The hub offers no tasks, and the spec then has a task-augmented request run as a plain one. The others are the
 * bridge's to set. Some JSON readers ignore the case of keys.
 */
const NOT_FORWARDED = /^(?:task|requestState|inputResponses)$/iu;

/**
 * Sets `field` to the server's own name for the item. A key is sent once, and none that differs from `field` only in
 * case, which some JSON readers ignore: what was authorised must be what the server reads.
 */
function setOnly(members: Map<string, JsonText>, field: string, value: JsonText): Map<string, JsonText> {
  for (const key of members.keys()) {
    if (key.length === field.length && key.toLowerCase() === field) members.delete(key);
  }
  return members.set(field, value);
}

/** The caller's params as the server gets them, less what only the bridge may set. */
export function forwardedParams(members: Map<string, JsonText>, target: Target, key: string): JsonText {
  for (const given of members.keys()) if (NOT_FORWARDED.test(given)) members.delete(given);
  const { field } = useOf(target);
  if (!target.isCompletion) return objectOf(setOnly(members, field, toJsonText(key)));
  const type = toJsonText(target.kind === 'prompts' ? 'ref/prompt' : 'ref/resource');
  const ref = setOnly(setOnly(membersOf(members.get('ref') ?? '{}'), 'type', type), field, toJsonText(key));
  return objectOf(setOnly(members, 'ref', objectOf(ref)));
}

/** Where the caller asks for progress. */
export function progressOf({ value }: Payload, members: Map<string, JsonText>): RequestOptions['progress'] {
  if (!isJsonObject(value._meta) || value._meta.progressToken == null) return undefined;
  const meta = members.get('_meta') ?? '{}';
  return { meta, token: membersOf(meta).get('progressToken') ?? 'null' };
}
