// Node loads this folder into a worker by itself, so it imports no other lib.

export type Node = Readonly<Record<string, unknown>>;

export const isNode = (value: unknown): value is Node =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const nodeOf = (value: unknown): Node => (isNode(value) ? value : {});
export const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : typeof value === 'number' ? String(value) : '';

/** What a reference leads to. Throws if that is nothing. */
export type Lookup = (ref: string) => unknown;

export function resolved(value: unknown, lookup: Lookup): Node {
  const { $ref, ...beside } = nodeOf(value);
  return typeof $ref === 'string' ? { ...nodeOf(lookup($ref)), ...beside } : beside;
}
