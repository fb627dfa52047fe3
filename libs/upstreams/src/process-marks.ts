import { readFile } from 'node:fs/promises';
import { identityOf, type ProcessEntry, type ProcessTable } from './process-table.ts';

/** Descendants inherit it, so it marks those that have lost their parent and left its process group. */
export const TREE_VARIABLE = 'MCP_PROCESS_TREE';

export type Marked = readonly (readonly [entry: ProcessEntry, mark: string])[];

const MARK = new RegExp(`(?:^|\0)${TREE_VARIABLE}=([^\0]+)`);

/** The mark that a process was started with, or an empty text. Only Linux tells. */
async function markOf({ pid }: ProcessEntry): Promise<string> {
  if (process.platform !== 'linux') return '';
  const variables = await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '');
  return MARK.exec(variables)?.[1] ?? '';
}

export async function markedAmong(entries: Iterable<ProcessEntry>, read = markOf): Promise<Marked> {
  const marked: [ProcessEntry, string][] = [];
  for (const entry of entries) {
    const mark = await read(entry);
    if (mark) marked.push([entry, mark]);
  }
  return marked;
}

/** Processes younger than the hub whose parent is init or another ancestor of the hub, as a stray's is. */
function possibleStrays({ byPid }: ProcessTable): ProcessEntry[] {
  const hub = byPid.get(process.pid);
  const adopters = new Set([1]);
  for (let entry = hub; entry && !adopters.has(entry.parent); entry = byPid.get(entry.parent)) {
    adopters.add(entry.parent);
  }
  return [...byPid.values()].filter(({ parent, started }) => adopters.has(parent) && started >= (hub?.started ?? 0));
}

const readings = new WeakMap<ProcessTable, Promise<Marked>>();
const known = new Map<string, string>();

/** The marked processes that have lost their parent. Each process is read once in its life. */
export function straysIn(table: ProcessTable): Promise<Marked> {
  let reading = readings.get(table);
  if (reading) return reading;
  for (const identity of known.keys()) if (!table.find(identity)) known.delete(identity);
  reading = markedAmong(possibleStrays(table), async (entry) => {
    const mark = known.get(identityOf(entry)) ?? (await markOf(entry));
    known.set(identityOf(entry), mark);
    return mark;
  });
  readings.set(table, reading);
  return reading;
}
