export interface Difference {
  field: string;
  /** As JSON. Nothing where the field is absent. */
  before: string | undefined;
  after: string | undefined;
}

const isBranch = (value: unknown): value is object =>
  typeof value === 'object' &&
  value !== null &&
  Object.values(value).some((inner) => !Array.isArray(value) || typeof inner === 'object');

function* leavesOf(value: unknown, path: string): Generator<[string, string]> {
  if (!isBranch(value)) yield [path, JSON.stringify(value)];
  else for (const [name, inner] of Object.entries(value)) yield* leavesOf(inner, path ? `${path}.${name}` : name);
}

/** The fields that differ, by their dotted paths. A masked secret reads the same on both sides, so `changed` names it. */
export function differencesOf(
  before: object | null,
  after: object | null,
  changed: readonly string[] | null,
): Difference[] {
  const [was, is] = [before, after].map((side) => new Map(side && isBranch(side) ? leavesOf(side, '') : []));
  const all = [...new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])])].map((field) => ({
    field,
    before: was?.get(field),
    after: is?.get(field),
  }));
  const differing = all.filter(({ before = '{}', after = '{}' }) => before !== after);
  const within = (parent: string) => (one: Difference) => `${one.field}.`.startsWith(`${parent}.`);
  const unexplained = (changed ?? []).filter((parent) => !differing.some(within(parent)));
  return [...differing, ...unexplained.flatMap((parent) => all.filter(within(parent)))];
}
