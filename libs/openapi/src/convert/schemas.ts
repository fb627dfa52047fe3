import { isNode, listOf, nodeOf, resolved, textOf, type Lookup, type Node } from './nodes.ts';

/** Of the schemas that one tool refers to. Those beyond it are left open, so no tool holds the whole description. */
const MAX_REFERRED_LENGTH = 48 * 1024;
/** Of one schema with all that is written in it. YAML's aliases can make that any number. */
const MAX_NODES = 50_000;
const MAX_DEPTH = 60;

const ONE = [
  'items',
  'additionalProperties',
  'not',
  'contains',
  'propertyNames',
  'if',
  'then',
  'else',
  'unevaluatedProperties',
  'unevaluatedItems',
];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const MAPS = ['properties', 'patternProperties', 'dependentSchemas'];
/** OpenAPI's own keywords, and those that would change what a reference means. */
const DROPPED = /^(x-.*|\$(?!ref$).*|xml|externalDocs|discriminator|nullable|example|readOnly|writeOnly|definitions)$/;

type Schema = Record<string, unknown>;

interface Converted {
  readonly schema: Schema;
  /** Once for each use. */
  readonly refs: string[];
}

export const isFile = ({ format, contentMediaType, contentEncoding }: Node): boolean =>
  format === 'binary' ||
  (contentEncoding === undefined &&
    typeof contentMediaType === 'string' &&
    !/^text\/|json$|xml$/.test(contentMediaType));

/** What OpenAPI 3.0 says in its own way. */
function modernised(schema: Schema, { nullable, example }: Node): Schema {
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[flag] !== 'boolean') continue;
    Object.assign(schema, schema[flag] ? { [flag]: schema[bound], [bound]: undefined } : { [flag]: undefined });
  }
  if (nullable === true && typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  if (nullable === true && Array.isArray(schema.enum) && !schema.enum.includes(null))
    schema.enum = [...listOf(schema.enum), null];
  if (typeof example === 'string' || typeof example === 'number') schema.examples ??= [example];
  if (!Array.isArray(schema.required)) schema.required = undefined;
  return isFile(schema) ? { ...schema, type: 'string', format: undefined, contentEncoding: 'base64' } : schema;
}

/** With `map` applied to the schemas within it. */
function within(schema: Node, map: (schema: unknown) => unknown): Schema {
  const mapped = (key: string, value: unknown): unknown => {
    if (LISTS.includes(key)) return listOf(value).map(map);
    if (MAPS.includes(key))
      return Object.fromEntries(Object.entries(nodeOf(value)).map(([name, one]) => [name, map(one)]));
    return ONE.includes(key) ? map(value) : value;
  };
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, mapped(key, value)]));
}

/** A referred schema with the keywords beside the reference. Both hold, except that a description replaces the other. */
function joined(target: Schema, beside: Schema): Schema {
  const isClash = (key: string): boolean =>
    key in target && !/^(title|description|default|examples|deprecated)$/.test(key);
  return Object.keys(beside).some(isClash)
    ? { ...beside, allOf: [target, ...listOf(beside.allOf)] }
    : { ...target, ...beside };
}

/** Turns the schemas of one description into JSON Schemas that stand alone. */
export class Schemas {
  private readonly lookup: Lookup;
  private readonly referred = new Map<string, Converted & { length: number }>();

  constructor(lookup: Lookup) {
    this.lookup = lookup;
  }

  /** A schema that is used once is written in place. One that is used again, as in a cycle, goes in `$defs`. */
  standalone(given: Node): Schema {
    const root = this.converted(given);
    const uses = new Map<string, number>();
    const count = (refs: string[]): void => refs.forEach((ref) => uses.set(ref, (uses.get(ref) ?? 0) + 1));
    const taken = new Set<string>();
    let room = MAX_REFERRED_LENGTH;
    count(root.refs);
    // The nearest come first, since the map grows at its end.
    for (const ref of uses.keys()) {
      const { refs, length } = this.referredBy(ref);
      if (length > room && taken.size > 0) continue;
      room -= length;
      taken.add(ref);
      count(refs);
    }

    const names = new Map<string, string>();
    const linked = (schema: unknown): unknown => {
      if (!isNode(schema)) return schema;
      const { $ref, ...beside } = within(schema, linked);
      if (typeof $ref !== 'string') return beside;
      const target = this.referredBy($ref).schema;
      if (!taken.has($ref))
        return { type: target.type, description: textOf(target.description).slice(0, 200) || undefined, ...beside };
      if (uses.get($ref) === 1) return joined(nodeOf(linked(target)), beside);
      if (!names.has($ref)) {
        const name = $ref.replace(/.*\//s, '').replace(/\W/g, '_');
        names.set($ref, name === '' || [...names.values()].includes(name) ? `${name}_${names.size}` : name);
      }
      return { $ref: `#/$defs/${names.get($ref)}`, ...beside };
    };
    const whole = nodeOf(linked(root.schema));
    const definitions: [string, unknown][] = [];
    for (const [ref, name] of names) definitions.push([name, linked(this.referredBy(ref).schema)]);
    return definitions.length > 0 ? { ...whole, $defs: Object.fromEntries(definitions) } : whole;
  }

  private referredBy(ref: string): Converted & { length: number } {
    let found = this.referred.get(ref);
    if (!found) {
      const converted = this.converted(nodeOf(this.lookup(ref)));
      this.referred.set(ref, (found = { ...converted, length: JSON.stringify(converted.schema).length }));
    }
    return found;
  }

  private converted(root: Node): Converted {
    const refs: string[] = [];
    let nodes = 0;
    const convert = (given: unknown, depth: number): unknown => {
      if (typeof given === 'boolean') return given;
      if (depth > MAX_DEPTH || ++nodes > MAX_NODES) throw new Error('a schema of it is too large or too deep');
      const node = nodeOf(given);
      if (typeof node.$ref === 'string') refs.push(node.$ref);
      const kept = Object.entries(this.forRequests(node)).filter(([key]) => !DROPPED.test(key));
      const schema = modernised(
        within(Object.fromEntries(kept), (one) => convert(one, depth + 1)),
        node,
      );
      return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
    };
    return { schema: nodeOf(convert(root, 0)), refs };
  }

  /** Without the properties that only a response has. */
  private forRequests(node: Node): Node {
    const properties = Object.entries(nodeOf(node.properties));
    const unsent = new Set(
      properties.filter(([, one]) => resolved(one, this.lookup).readOnly === true).map(([name]) => name),
    );
    if (unsent.size === 0) return node;
    const required = listOf(node.required).filter((name) => !unsent.has(textOf(name)));
    return { ...node, properties: Object.fromEntries(properties.filter(([name]) => !unsent.has(name))), required };
  }
}
