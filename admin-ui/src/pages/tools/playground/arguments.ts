import { objectOf, ownOf, type JsonObject } from './json';
import type { Parameter } from './parameters';

/** What an input holds. Empty is `''`, or null in a number's. */
export type Typed = string | number | null;

function valueOf({ input }: Parameter, typed: Typed): unknown {
  if (typed === '' || typed === null) return undefined;
  if (typeof typed === 'number' || input === 'text') return typed;
  return input === 'lines' ? typed.split('\n').filter(Boolean) : JSON.parse(typed);
}

export function typedOf({ input, path }: Parameter, given: JsonObject): Typed {
  const value = path.reduce(ownOf, given);
  if (input === 'number') return typeof value === 'number' ? value : null;
  if (value === undefined) return '';
  if (input === 'text' && typeof value === 'string') return value;
  return input === 'lines' && Array.isArray(value) ? value.join('\n') : JSON.stringify(value);
}

function withValue(holder: unknown, [name, ...rest]: string[], value: unknown): unknown {
  return name === undefined ? value : { ...objectOf(holder), [name]: withValue(ownOf(holder, name), rest, value) };
}

/** `given`, with what was typed laid over it. An empty input takes its argument away. */
export function argumentsOf(given: JsonObject, edits: readonly (readonly [Parameter, Typed])[]): JsonObject {
  return edits.reduce(
    (all, [parameter, typed]) => objectOf(withValue(all, parameter.path, valueOf(parameter, typed))),
    given,
  );
}
