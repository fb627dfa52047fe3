// Notes on the keys of a file: one for a key, in however many entries it stands.
import { isServerEntry } from './dialects/shapes.ts';
import type { Findings } from './findings.ts';
import type { Item } from './item.ts';

function* alike<T>(all: Iterable<T>, kindOf: (one: T) => string): Generator<[first: T, elsewhere?: string]> {
  const kinds = new Map<string, { first: T; others: number }>();
  for (const one of all) {
    const kind = kindOf(one);
    const seen = kinds.get(kind);
    if (seen) seen.others++;
    else kinds.set(kind, { first: one, others: 0 });
  }
  for (const { first, others } of kinds.values()) {
    yield others === 0 ? [first] : [first, `${others} other ${others === 1 ? 'place' : 'places'}`];
  }
}

export function noteRemarks(root: Item, findings: Findings): void {
  for (const [[item, text], elsewhere] of alike(root.remarks(), ([, text]) => text)) {
    findings.note(item, `${item.path} ${text}${elsewhere ? ` The same goes for ${elsewhere}.` : ''}`);
  }
}

export function noteUnasked(root: Item, findings: Findings): void {
  const kindOf = (item: Item): string => {
    let section = item;
    while (section.parent?.parent) section = section.parent;
    if (section === item || section.key === 'systemConfig') return item.path;
    return `${isServerEntry(section) ? '' : section.key} ${item.key}`;
  };
  for (const [item, elsewhere] of alike(root.unasked(), kindOf)) {
    const isStray = item.parent === root && isServerEntry(item) && root.peek('mcpServers');
    const advice = isStray ? ' If it is a server, move it into "mcpServers".' : '';
    findings.note(item, `${item.path} is not acted on${elsewhere ? `, here or in ${elsewhere}` : ''}.${advice}`);
  }
}
