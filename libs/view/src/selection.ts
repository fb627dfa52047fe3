import type { Kind } from '@toolway/catalog';
import type { Member } from '@toolway/groups';
import { matcherOf } from '@toolway/servers';

/** What a selection needs to know of an item. */
export interface Selectable {
  readonly kind: Kind;
  /** Its server's own name or URI for it. */
  readonly key: string;
  readonly isReadOnly?: boolean | undefined;
}

const matchers = new WeakMap<readonly string[], (key: string) => boolean>();

function isAmong(names: readonly string[], { kind, key }: Selectable): boolean {
  let matches = matchers.get(names);
  if (!matches) {
    // A "*" in a URI template is the template's own.
    const exact = new Set(kind === 'tools' ? [] : names);
    matchers.set(names, (matches = kind === 'tools' ? matcherOf(names) : (one) => exact.has(one)));
  }
  return matches(key);
}

/** The field of a group's member that leaves out an item of its server, if one does. */
export function bar(member: Member, item: Selectable): 'selector' | 'exceptTools' | 'readOnly' | undefined {
  const selector = member[item.kind === 'resourceTemplates' ? 'resources' : item.kind];
  if (selector !== 'all' && !isAmong(selector, item)) return 'selector';
  if (item.kind !== 'tools') return undefined;
  if (member.exceptTools.length > 0 && isAmong(member.exceptTools, item)) return 'exceptTools';
  return member.readOnly && !item.isReadOnly ? 'readOnly' : undefined;
}

export const selects = (member: Member, item: Selectable): boolean => bar(member, item) === undefined;
