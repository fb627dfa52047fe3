import { isJsonObject, membersOf, toJsonText, withMembers, type JsonObject, type JsonText } from '@toolway/protocol';
import type { Entry } from '@toolway/view';
import { shortened } from './shortened.ts';

/** The characters of one schema that an agent gets unasked. Those of large REST services run to tens of thousands. */
export const MAX_SCHEMA = 6000;

const MAX_ENUM_VALUES = 12;
const MAX_PROPERTY_DESCRIPTION = 120;
/** How many lists and choices may lie within each other in one property. References may make that endless. */
const MAX_NESTING = 3;
/** No part of an outline takes fewer, so a length bounds the work. */
const CHARACTERS_PER_PART = 3;
const BRANCHES = ['anyOf', 'oneOf', 'allOf'];
const LOCAL_REFERENCE = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** How many levels of properties an outline names, and how many of those it describes. */
interface Detail {
  readonly named: number;
  readonly described: number;
}

/** Richest first. A call can be made without descriptions, but not without names. */
const DETAILS: readonly Detail[] = [
  { named: 4, described: 4 },
  { named: 4, described: 2 },
  { named: 3, described: 2 },
  { named: 3, described: 0 },
  { named: 2, described: 2 },
  { named: 2, described: 0 },
  { named: 1, described: 1 },
  { named: 1, described: 0 },
];

/** A tool's input schema if it is short enough, and otherwise the richest outline of it that is. */
export function schemaWithin({ text, item }: Entry, maxLength: number): { text: JsonText; isWhole: boolean } {
  const whole = withMembers(membersOf(text).get('inputSchema') ?? '{}', { $schema: undefined });
  if (whole.length <= maxLength) return { text: whole, isWhole: true };
  return { text: outlineWithin(item.value.inputSchema as JsonObject, maxLength), isWhole: false };
}

/** A looser schema: the names and types of the outer properties, which are required, and short lists of values. */
export function outlineWithin(schema: JsonObject, maxLength: number): JsonText {
  for (const detail of DETAILS) {
    const outline = outlineOf(schema, detail, maxLength / CHARACTERS_PER_PART);
    const text = outline && toJsonText(outline);
    if (text && text.length <= maxLength) return text;
  }
  return '{"type":"object"}';
}

function outlineOf(root: JsonObject, { named, described }: Detail, maxParts: number): JsonObject | undefined {
  let parts = 0;
  const visit = (given: unknown, level: number, nesting = 0): JsonObject => {
    if (++parts > maxParts || !isJsonObject(given)) return {};
    const schema = { ...referredBy(given, root), ...given };
    const { type, description, properties, required, items } = schema;
    const outline: JsonObject = { type, enum: fewValuesOf(schema) };
    if (level <= described) outline.description = shortened(description, MAX_PROPERTY_DESCRIPTION) || undefined;
    if (level < named && isJsonObject(properties)) {
      const inner = Object.entries(properties).map(([name, property]) => [name, visit(property, level + 1)] as const);
      Object.assign(outline, { properties: Object.fromEntries(inner), required });
    }
    if (nesting === MAX_NESTING) return outline;
    if (level < named && isJsonObject(items)) outline.items = visit(items, level, nesting + 1);
    for (const keyword of BRANCHES) {
      const branches = schema[keyword];
      if (!Array.isArray(branches)) continue;
      // Without their details, several branches of a `oneOf` may fit.
      outline[keyword === 'oneOf' ? 'anyOf' : keyword] = branches.map((branch) => visit(branch, level, nesting + 1));
    }
    return outline;
  };
  const outline = visit(root, 0);
  return parts > maxParts ? undefined : outline;
}

function referredBy({ $ref }: JsonObject, root: JsonObject): JsonObject {
  const [, section = '', name = ''] = (typeof $ref === 'string' && LOCAL_REFERENCE.exec($ref)) || [];
  const definitions = root[section];
  const referred = isJsonObject(definitions) ? definitions[name] : undefined;
  return isJsonObject(referred) ? referred : {};
}

/** Only text, since a parsed number may have lost digits. */
function fewValuesOf(schema: JsonObject): unknown[] | undefined {
  const values: unknown = 'const' in schema ? [schema.const] : schema.enum;
  const isFew = Array.isArray(values) && values.length <= MAX_ENUM_VALUES;
  return isFew && values.every((value) => typeof value === 'string') ? values : undefined;
}
