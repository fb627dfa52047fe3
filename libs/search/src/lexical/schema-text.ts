import { isJsonObject } from '@toolway/protocol';

/** How many subschemas, and how many values of one enum, are read. */
const MAX_SCHEMAS = 200;
const MAX_ENUM_VALUES = 30;

const SCHEMA_KEYWORDS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];
const DEFINITION_KEYWORDS = ['$defs', 'definitions'];

export interface SchemaText {
  /** The names of properties. */
  readonly names: unknown[];
  /** Descriptions and allowed values. */
  readonly details: unknown[];
}

/**
 * Collects the wording of a JSON Schema, outermost first so that a limit cuts the deepest.
 * Definitions are read where they stand, so no `$ref` needs following.
 */
export function schemaText(root: unknown): SchemaText {
  const text: SchemaText = { names: [], details: [] };
  const queue = [root];
  const take = <T>(items: T[]) => items.slice(0, MAX_SCHEMAS - queue.length);
  const entries = (map: unknown) =>
    isJsonObject(map) && queue.length < MAX_SCHEMAS
      ? take(Object.keys(map)).map((key) => [key, map[key]] as const)
      : [];

  for (const schema of queue) {
    if (!isJsonObject(schema)) continue;
    text.details.push(schema.description, schema.const, ...asList(schema.enum).slice(0, MAX_ENUM_VALUES));
    for (const [name, property] of entries(schema.properties)) {
      text.names.push(name);
      queue.push(property);
    }
    for (const keyword of SCHEMA_KEYWORDS) queue.push(...take(asList(schema[keyword])));
    for (const keyword of DEFINITION_KEYWORDS) queue.push(...entries(schema[keyword]).map(([, value]) => value));
  }
  return text;
}

function asList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return value === undefined ? [] : [value];
}
