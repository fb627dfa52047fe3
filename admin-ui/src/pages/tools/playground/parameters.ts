import { arrayOf, objectOf, ownOf, textOf, type JsonObject } from './json';

const MAX_DEPTH = 3;
const MAX_HOPS = 8;
/** Beyond it, nested objects are entered as JSON. References can make a small schema a vast form. */
const MAX_NESTED_FIELDS = 20;

/** One input of a form. What has no simpler input is entered as JSON. */
export interface Parameter {
  path: string[];
  input: 'text' | 'number' | 'choice' | 'lines' | 'json';
  description: string;
  isRequired: boolean;
  /** Of a `choice`, each as JSON. */
  choices: string[];
  /** What the server takes if it is left out. */
  fallback: unknown;
}

/** Follows local references, and sees through "this or null". */
function resolved(given: unknown, root: JsonObject, hops = MAX_HOPS): JsonObject {
  const { $ref, anyOf, oneOf, allOf, ...own } = objectOf(given);
  const variants = arrayOf(anyOf ?? oneOf ?? allOf).filter((one) => objectOf(one)['type'] !== 'null');
  const steps = textOf($ref)
    .split('/')
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const target = steps.shift() === '#' ? steps.reduce(ownOf, root) : variants.length === 1 ? variants[0] : undefined;
  return target && hops > 0 ? { ...resolved(target, root, hops - 1), ...own } : own;
}

function typeOf({ type }: JsonObject): unknown {
  const types = [type].flat().filter((one) => one !== 'null');
  return types.length === 1 ? types[0] : undefined;
}

function inputOf(schema: JsonObject, root: JsonObject): Parameter['input'] {
  const type = typeOf(schema);
  if (type === 'boolean' || arrayOf(schema['enum']).length > 0) return 'choice';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'array' && typeOf(resolved(schema['items'], root)) === 'string') return 'lines';
  return type === 'string' ? 'text' : 'json';
}

/** The fields of a JSON Schema. Those of a required object are listed beside it, with longer paths. */
export function parametersOf(given: unknown, root = objectOf(given), above: string[] = []): Parameter[] {
  const { properties, required } = resolved(given, root);
  return Object.entries(objectOf(properties)).flatMap(([name, property]) => {
    const [schema, path, isRequired] = [resolved(property, root), [...above, name], arrayOf(required).includes(name)];
    const isOpened =
      isRequired && path.length < MAX_DEPTH && Object.keys(objectOf(schema['properties'])).length <= MAX_NESTED_FIELDS;
    const nested = isOpened ? parametersOf(schema, root, path) : [];
    if (nested.some((one) => one.isRequired) && nested.length <= MAX_NESTED_FIELDS) return nested;
    const choices = (Array.isArray(schema['enum']) ? schema['enum'] : [true, false]).map((one) => JSON.stringify(one));
    return {
      path,
      input: inputOf(schema, root),
      description: textOf(schema['description']),
      isRequired,
      choices,
      fallback: schema['default'],
    };
  });
}

export const promptParameters = (definition: JsonObject): Parameter[] =>
  arrayOf(definition['arguments'])
    .map(objectOf)
    .map(({ name, description, required }) => ({
      path: [textOf(name)],
      input: 'text',
      description: textOf(description),
      isRequired: required === true,
      choices: [],
      fallback: undefined,
    }));
