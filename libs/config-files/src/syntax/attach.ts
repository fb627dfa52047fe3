import { Fault, type Findings, type Place } from '../findings.ts';
import { Item, type Content } from '../item.ts';

const MAX_DEPTH = 256;
export const TOO_DEEP = `values are nested more than ${MAX_DEPTH} deep`;

/** As in `"C:\temp"`, which is valid and holds a tab. */
const UNESCAPED_PATH = /^[A-Za-z]:[\b\f\n\r\t]/;

/** Puts a value at the end of a list, or under `name` in an object. */
export function attach(parent: Item, content: Content, at: Place & { name?: string }, findings: Findings): Item {
  const siblings = parent.content;
  const { line, column, name = '' } = at;
  const item = new Item(content, line, column, parent, Array.isArray(siblings) ? siblings.length : name);
  if ((item.isMap || item.isList) && depthOf(item) > MAX_DEPTH) throw new Fault(item, TOO_DEEP);

  if (Array.isArray(siblings)) siblings.push(item);
  if (siblings instanceof Map) {
    if (siblings.has(name)) findings.note(item, `${item.path} is written twice, and the last one counts.`);
    siblings.set(name, item);
  }
  if (typeof content === 'string' && UNESCAPED_PATH.test(content)) {
    findings.note(item, `${item.path} holds a control character. If it is a path, write each backslash as \\\\.`);
  }
  return item;
}

const depthOf = ({ parent }: Item): number => (parent ? depthOf(parent) + 1 : 1);
