import {
  isJsonObject,
  membersOf,
  nestsDeeperThan,
  oneLine,
  parseJson,
  type JsonObject,
  type Payload,
} from '@toolway/protocol';
import type { z } from 'zod';
import { clipped, invalidParams } from '../errors.ts';

const NONE: Payload = { value: {}, text: '{}' };

/** A member that should be an object. Models and some clients send it as a string of JSON, or leave it empty. */
export function objectMember(holder: Payload, key: string, maxDepth: number): Payload {
  const value = holder.value[key];
  if (isJsonObject(value)) return { value, text: membersOf(holder.text).get(key) ?? '{}' };
  if (value == null || value === '') return NONE;
  if (typeof value === 'string') {
    if (nestsDeeperThan(value, maxDepth)) {
      throw invalidParams(`"${key}" nests deeper than ${maxDepth} levels (setting limits.jsonDepth).`);
    }
    const parsed = parseOrNothing(value);
    if (isJsonObject(parsed)) return { value: parsed, text: oneLine(value).trim() };
    if (parsed === undefined)
      throw invalidParams(`"${key}" must be a JSON object, but is text that is not valid JSON.`);
  }
  throw invalidParams(`"${key}" must be a JSON object.`);
}

export function parseOrNothing(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** A meta-tool's arguments. Those that it does not know are ignored. */
export function readArguments<Output>(schema: z.ZodType<Output>, { value }: Payload): Output {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => {
    const key = path.join('.');
    return path.length === 1 && value[key] == null ? describeMissing(key, value) : `"${key}" ${message}.`;
  });
  throw invalidParams(faults.join(' '));
}

/** The value is often there under another key, as "name" for "toolName". */
export function describeMissing(key: string, args: JsonObject): string {
  const given = Object.keys(args).filter((other) => other !== key);
  return `"${key}" is missing.${given.length > 0 ? ` The call has only ${quoted(given)}.` : ''}`;
}

export const quoted = (keys: readonly string[]): string => clipped(keys.map((key) => `"${key}"`).join(', '));
