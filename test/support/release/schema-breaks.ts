import { isDeepStrictEqual } from 'node:util';

/** Whether programs send what the schema describes, or are given it. */
export type Direction = 'inputs' | 'outputs';

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];

const joined = (one, other) => ({
  ...one,
  ...other,
  properties: { ...one.properties, ...other.properties },
  required: [...(one.required ?? []), ...(other.required ?? [])],
});

/** A schema as the plain forms that a value may take, each with at most one type. */
function formsOf(schema, definitions) {
  if (typeof schema === 'boolean') return schema ? [{}] : [];
  const { $ref, allOf = [], anyOf, oneOf, nullable, type, const: only, ...rest } = schema;
  const own = [type].flat().map((one) => ({ ...rest, type: one, ...(only !== undefined && { enum: [only] }) }));
  const parts = [...allOf, ...($ref ? [definitions[$ref]] : [])].map((part) => formsOf(part, definitions));
  const choices = (anyOf ?? oneOf)?.flatMap((choice) => formsOf(choice, definitions));
  const forms = [...parts, ...(choices ? [choices] : [])].reduce(
    (found, part) =>
      found.flatMap((form) => part.map((other) => ({ ...joined(form, other), type: other.type ?? form.type }))),
    own,
  );
  return nullable ? [...forms, { type: 'null' }] : forms;
}

const takes = (wide, narrow) =>
  !wide.type || wide.type === narrow.type || (wide.type === 'number' && narrow.type === 'integer');

function* tightened(was, is) {
  for (const key of LOWER_BOUNDS) if (is[key] > (was[key] ?? -Infinity)) yield `${key} rose to ${is[key]}`;
  for (const key of UPPER_BOUNDS) if (is[key] < (was[key] ?? Infinity)) yield `${key} fell to ${is[key]}`;
  for (const key of ['pattern', 'format']) if (is[key] && is[key] !== was[key]) yield `its ${key} changed`;
  if ('default' in was && !isDeepStrictEqual(was.default, is.default)) yield 'its default changed';
  if (is.enum && !was.enum) yield 'it takes only some values';
  for (const name of is.required ?? []) if (!was.required?.includes(name)) yield `it requires ${name}`;
}

function* loosened(was, is) {
  if (was.format && is.format !== was.format) yield 'its format changed';
  for (const name of was.required ?? []) {
    if (is.properties?.[name] && !is.required?.includes(name)) yield `it may lack ${name}`;
  }
}

/**
 * What would fail a program that was written against the schema `before`. An input may take more, and an output may
 * gain fields, values of an enum and forms of a type that it had. `definitions` holds what each side's `$ref`s name.
 */
export function schemaBreaks(direction: Direction, before, after, definitions = { before: {}, after: {} }): string[] {
  const entered = [];

  function* ofForm(was, is, path) {
    for (const fault of (direction === 'inputs' ? tightened : loosened)(was, is)) yield `${path}: ${fault}`;
    for (const value of was.enum ?? []) {
      if (is.enum && !is.enum.includes(value)) yield `${path}: the value ${JSON.stringify(value)} is gone`;
    }
    for (const [name, property] of Object.entries(was.properties ?? {})) {
      const kept = is.properties?.[name];
      yield* kept ? ofSchema(property, kept, `${path}.${name}`) : [`${path}.${name}: it is gone`];
    }
    for (const key of ['items', 'additionalProperties', 'propertyNames']) {
      const mayBeNew = direction === 'outputs' && was[key] === false;
      if ((key in was || key in is) && !mayBeNew) yield* ofSchema(was[key] ?? true, is[key] ?? true, `${path}[]`);
    }
  }

  function ofSchema(old, current, path): string[] {
    // A schema that holds itself has its faults named where it was entered.
    if (entered.some(([one, other]) => one === old && other === current)) return [];
    entered.push([old, current]);
    const were = formsOf(old, definitions.before);
    const are = formsOf(current, definitions.after);
    const faults = were.flatMap((was) => {
      const heirs = are.filter((is) => (direction === 'inputs' ? takes(is, was) : takes(was, is)));
      const [fewest] = heirs.map((is) => [...ofForm(was, is, path)]).sort((a, b) => a.length - b.length);
      const isHarmless = direction === 'outputs' && (was.type === 'null' || !was.type);
      return fewest ?? (isHarmless ? [] : [`${path}: it is no longer ${was.type ?? 'free'}`]);
    });
    const strangers = direction === 'outputs' ? are.filter((is) => !were.some((was) => takes(was, is))) : [];
    entered.pop();
    return [...faults, ...strangers.map((is) => `${path}: it may be ${is.type ?? 'anything'}`)];
  }

  return [...new Set(ofSchema(before, after, ''))];
}
