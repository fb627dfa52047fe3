import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { looseKey, type Entry } from '@toolway/view';
import { clipped, invalidParams } from '../errors.ts';
import { parseOrNothing } from './arguments.ts';
import { schemaHint } from './wrong-arguments.ts';

const OWN_KEYS = new Set(['toolName', 'serverName', 'requestOptions']);
/** n8n adds these to every call of every tool. */
const N8N_KEYS = new Set(['sessionId', 'action', 'chatInput', 'toolCallId']);
const WRAPPER = /^(?:tool)?(?:args?|arguments?|kwargs|params?|parameters?|inputs?|payload)$/;

export type Stray = [key: string, value: unknown];

/** What `call_tool` was given besides its own arguments, and would not pass on. `home` holds the tool's. */
export function straysIn(args: JsonObject, home: string): Stray[] {
  const isN8n = 'toolCallId' in args || 'chatInput' in args;
  return Object.entries(args).filter(
    ([key, value]) => value != null && key !== home && !OWN_KEYS.has(key) && !(isN8n && N8N_KEYS.has(key)),
  );
}

/** Throws if a stray was plainly meant for the tool, which would run without it. Any other is tolerated. */
export function checkStrays(strays: Stray[], entry: Entry, passed: JsonObject, home: string): void {
  const { properties } = entry.item.value.inputSchema as JsonObject;
  const isKnown = (key: string): boolean => isJsonObject(properties) && Object.hasOwn(properties, key);
  const isLost = ([key, value]: Stray): boolean => !isDeepStrictEqual(passed[key], value);

  const misplaced = strays.filter(([key, value]) => {
    if (isKnown(key)) return isLost([key, value]);
    const held = typeof value === 'string' && value !== '' ? (parseOrNothing(value) ?? value) : value;
    const isWrapper = WRAPPER.test(looseKey(key));
    if (!isJsonObject(held)) return isWrapper && held !== '' && Object.keys(passed).length === 0;
    return Object.entries(held).some((inner) => (isWrapper || isKnown(inner[0])) && isLost(inner));
  });
  if (misplaced.length > 0) {
    const keys = clipped(misplaced.map(([key]) => `"${key}"`).join(', '));
    throw invalidParams(
      `Nothing was run: ${keys} would not reach the tool. Put all its arguments in one object: {"toolName": "${entry.name}", "${home}": {…}}.\n${schemaHint(entry)}`,
    );
  }
  if (!isKnown('tags') && strays.some(([key, value]) => key === 'tags' && isJsonObject(value))) {
    throw invalidParams('Nothing was run: tags that choose an instance go in "requestOptions": {"tags": {…}}.');
  }
}
