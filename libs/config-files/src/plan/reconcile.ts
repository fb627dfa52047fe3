import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { AppliedEntry } from '../applied-content.ts';
import type { Entry, Section } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { threeWay } from './three-way.ts';

/** One entry in its three versions: as last applied, as the file has it now, and as stored. */
export interface Versions<Declared, Fields, Definition> {
  entry: Entry<Declared>;
  base: Fields | undefined;
  next: Fields;
  current: Definition;
}

/** What sets the entries of one section apart from those of the others. */
export interface Rules<Declared, Fields, Definition> {
  noun: string;
  schema: z.ZodType<Definition>;
  /** The value in which no two definitions may agree. */
  uniqueOf(one: Fields | Definition): string;
  /** A second such value, which not every definition has. */
  alsoUnique?: { noun: string; of: (one: Definition) => string | undefined };
  /** The fields to store, with references resolved to ids; nothing for an entry that is to be skipped. */
  resolve(entry: Entry<Declared>, base: Fields | undefined): Fields | undefined;
  /** The id that the file itself gives. */
  idOf?(declared: Declared): string | undefined;
  /** Why an entry that is not stored must not be created. */
  refusal(next: Fields, base: Fields | undefined): string | undefined;
  /** Corrects the merged fields where a plain merge would do harm. */
  amend?(merged: Fields, versions: Versions<Declared, Fields, Definition>): Fields;
  /** Why a stored definition must not become this one. */
  objection?(after: Definition, current: Definition): string | undefined;
}

export interface Outcome<Fields, Definition> {
  save: Definition[];
  remove: string[];
  applied: AppliedEntry<Fields>[];
  /** All that is stored afterwards, by id. */
  stored: Map<string, Definition>;
}

export const unlessEdited = (next: object, base: object | undefined): string | undefined =>
  isDeepStrictEqual(base, next) ? 'was deleted from the hub, and stays so until its entry is edited' : undefined;

/** Works out what one section of a file changes in the stored definitions. */
export function reconcile<Declared, Fields extends object, Definition extends { id: string }>(
  rules: Rules<Declared, Fields, Definition>,
  { section, previous, stored }: { section: Section<Declared>; previous: AppliedEntry<Fields>[]; stored: Definition[] },
  { findings, replaces }: Inputs,
): Outcome<Fields, Definition> {
  const before = new Map(previous.map((one) => [one.key, one]));
  const beforeById = new Map(previous.map((one) => [one.id, one]));
  const byId = new Map(stored.map((one) => [one.id, one]));
  const byUnique = new Map(stored.map((one) => [rules.uniqueOf(one), one]));
  const stated = new Set(section.entries.map(({ key }) => key));
  const { held } = section;
  const stays = ({ key, name, inheritedFrom }: AppliedEntry<Fields>): boolean =>
    stated.has(key) || inheritedFrom !== undefined || held === 'all' || held.has(key) || held.has(name);

  const applied = new Map(previous.filter(stays).map((one) => [one.key, one]));
  /** For each id, the key of the one entry that may change it. */
  const claims = new Map([...applied.values()].map(({ id, key }) => [id, key]));
  const edits = new Map<Entry<Declared>, Definition>();
  const skip = (entry: Entry<Declared>, cause: string): void => {
    findings.problem(entry.place, `The ${rules.noun} "${entry.name}" is skipped: ${cause}.`, {
      kind: rules.noun,
      name: entry.name,
    });
    const earlier = before.get(entry.key);
    if (earlier) applied.set(entry.key, earlier);
    else applied.delete(entry.key);
    edits.delete(entry);
  };

  for (const entry of section.entries) {
    const { key, name } = entry;
    const earlier = before.get(key);
    const resolved = rules.resolve(entry, earlier?.fields);
    if (!resolved) continue;
    // As it will be read back, with no field that is undefined.
    const next = JSON.parse(JSON.stringify(resolved)) as Fields;

    let base = earlier?.fields;
    let current = earlier && byId.get(earlier.id);
    const ownId = rules.idOf?.(entry.value);
    if (!current) {
      const refusal = rules.refusal(next, base);
      if (refusal !== undefined) {
        findings.note(entry.place, `The ${rules.noun} "${name}" ${refusal}.`, { kind: rules.noun, name });
        continue;
      }
      current = ownId === undefined ? byUnique.get(rules.uniqueOf(next)) : byId.get(ownId);
      // The file may have stated the same definition under another key.
      base = current && beforeById.get(current.id)?.fields;
    }
    const id = current?.id ?? ownId ?? randomUUID();
    const claimant = claims.get(id) ?? key;
    if (claimant !== key && stated.has(claimant)) {
      skip(entry, `another ${rules.noun} of the file now has its name`);
      continue;
    }
    applied.delete(claimant);
    claims.set(id, key);
    applied.set(key, { key, name, id, fields: next, ...(beforeById.get(id)?.isImported && { isImported: true }) });
    if (isDeepStrictEqual(base, next)) continue;

    let fields = replaces ? next : (threeWay(base, next, current) as Fields);
    if (current && rules.amend) fields = rules.amend(fields, { entry, base, next, current });
    const parsed = rules.schema.safeParse({ ...fields, id });
    const objection = parsed.success && current ? rules.objection?.(parsed.data, current) : undefined;
    if (objection) skip(entry, objection);
    else if (parsed.success) edits.set(entry, parsed.data);
    else skip(entry, parsed.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
  }

  const remove = previous
    .filter(({ id, isImported }) => byId.has(id) && !claims.has(id) && !isImported)
    .map(({ id }) => id);
  for (const id of remove) byId.delete(id);

  const uniques = [
    { noun: 'name', of: (one: Definition) => rules.uniqueOf(one) },
    ...(rules.alsoUnique ? [rules.alsoUnique] : []),
  ];
  // A skipped entry keeps its old name, which another may have been about to take.
  for (;;) {
    const after = new Map([...byId, ...[...edits.values()].map((one) => [one.id, one] as const)]);
    const clashes = uniques.map(({ noun, of }) => ({ noun, entries: clashing(of, stored, after, edits) }));
    const clash = clashes.find(({ entries }) => entries.length > 0);
    if (!clash) return { save: [...edits.values()], remove, applied: [...applied.values()], stored: after };
    for (const entry of clash.entries) skip(entry, `another ${rules.noun} has its ${clash.noun}`);
  }
}

/** The edits that would take a value which its holder keeps, or which an earlier edit takes. */
function clashing<Edit, Definition extends { id: string }>(
  valueOf: (one: Definition) => string | undefined,
  before: Definition[],
  after: Map<string, Definition>,
  edits: Map<Edit, Definition>,
): Edit[] {
  const holders = new Map(before.map((one) => [valueOf(one), one.id]));
  const keeps = (one: Definition): boolean => holders.get(valueOf(one)) === one.id;
  const taken = new Set([...after.values()].filter(keeps).map(valueOf));
  const found: Edit[] = [];
  for (const [edit, one] of edits) {
    const value = valueOf(one);
    if (value !== undefined && taken.has(value) && !keeps(one)) found.push(edit);
    taken.add(value);
  }
  return found;
}
