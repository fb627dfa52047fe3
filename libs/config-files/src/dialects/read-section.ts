import type { Entry, Section } from '../declarations.ts';
import { Fault, type Findings } from '../findings.ts';
import type { Item } from '../item.ts';

const MAX_SHOWN_LENGTH = 200;

export interface EntryReader<Value> {
  noun: string;
  itemsOf(section: Item): Iterable<Item>;
  read(item: Item): Omit<Entry<Value>, 'place'>;
  /** The key or name of an entry that `read` refused. */
  identify(item: Item): string | undefined;
}

/** Runs `read`, and hands a fault in the file to `otherwise`. */
export function attempt<T>(read: () => T, otherwise: (fault: Fault) => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof Fault) return otherwise(error);
    throw error;
  }
}

/** Not what `identify` gives, which may be the hash of a token. */
function shownName(item: Item): string {
  const name = typeof item.key === 'string' ? item.key : (item.peek('name') ?? item.peek('username'))?.content;
  return (typeof name === 'string' ? name : item.path).slice(0, MAX_SHOWN_LENGTH);
}

/** Reads each entry on its own, so that a bad one affects only itself. */
export function readSection<Value>(section: Item, findings: Findings, reader: EntryReader<Value>): Section<Value> {
  const { noun } = reader;
  const entries = new Map<string, Entry<Value>>();
  const held = new Set<string | undefined>();

  const refuse = (item: Item, fault: Fault, label: string | undefined): void => {
    const outcome =
      label === undefined
        ? `It is skipped, and no ${noun} is removed until it is mended.`
        : `The ${noun} is skipped; any earlier definition of it stays.`;
    findings.problem(fault.place, `${fault.message}. ${outcome}`, { kind: noun, name: shownName(item) });
    held.add(label);
    item.dismiss();
  };
  const add = (item: Item): void => {
    const entry = reader.read(item.ask());
    const first = entries.get(entry.key);
    if (first) throw item.fault(`repeats the ${noun} on line ${first.place.line}`);
    entries.set(entry.key, { ...entry, place: { line: item.line, column: item.column } });
  };
  const labelOf = (item: Item): string | undefined =>
    attempt(
      () => reader.identify(item),
      () => undefined,
    );

  attempt(
    () => {
      for (const item of reader.itemsOf(section))
        attempt(
          () => add(item),
          (fault) => refuse(item, fault, labelOf(item)),
        );
    },
    (fault) => refuse(section, fault, undefined),
  );
  return { entries: [...entries.values()], held: held.has(undefined) ? 'all' : (held as Set<string>) };
}
