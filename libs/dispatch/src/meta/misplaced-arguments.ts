import { isDeepStrictEqual } from 'node:util';
import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { looseKey, type Entry } from '@toolway/view';
import { invalidParams } from '../errors.ts';
import { parseOrNothing, quoted } from './arguments.ts';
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
    const keys = quoted(misplaced.map(([key]) => key));
    throw invalidParams(
      `Nothing was run: ${keys} would not reach the tool. Put all its arguments in one object: {"toolName": "${entry.name}", "${home}": {…}}.\n${schemaHint(entry)}`,
    );
  }
  if (!isKnown('tags') && strays.some(([key, value]) => key === 'tags' && isJsonObject(value))) {
    throw invalidParams('Nothing was run: tags that choose an instance go in "requestOptions": {"tags": {…}}.');
  }
}

/**
 * Most servers drop an argument that they do not know, so `dry_run` for `dryRun` would make a real run. Throws for one
 * that is plainly a known one in another spelling, or that wraps known ones, unless the schema welcomes other names.
 */
export function checkSpelling(entry: Entry, passed: JsonObject): void {
  const { properties, additionalProperties, patternProperties } = entry.item.value.inputSchema as JsonObject;
  if (!isJsonObject(properties) || additionalProperties || patternProperties) return;
  const unknown = Object.entries(passed).filter(([key, value]) => value != null && !Object.hasOwn(properties, key));
  if (unknown.length === 0) return;

  const absent = Object.keys(properties).filter((name) => !Object.hasOwn(passed, name));
  const spellings = new Map(absent.map((name) => [looseKey(name), name]));
  for (const [key, value] of unknown) {
    const meant = spellings.get(looseKey(key));
    if (meant !== undefined) throw invalidParams(`Nothing was run: the tool spells ${quoted([key])} as "${meant}".`);
    if (WRAPPER.test(looseKey(key)) && isJsonObject(value) && absent.some((name) => Object.hasOwn(value, name))) {
      throw invalidParams(
        `Nothing was run: the tool has no argument ${quoted([key])}. Move what is in it up one level.\n${schemaHint(entry)}`,
      );
    }
  }
}
