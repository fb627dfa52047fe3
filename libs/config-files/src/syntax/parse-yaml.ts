import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Alias,
  type ErrorCode,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { Fault, type Findings, type Place } from '../findings.ts';
import { Item, type Content } from '../item.ts';
import { attach, TOO_DEEP } from './attach.ts';

/** The parser's own messages may quote a value. */
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'this text has a lone backslash; put a path in single quotes',
  BAD_INDENT: 'this is not indented as its neighbours are, or a closing ] or } is missing',
  BAD_SCALAR_START: 'a text that begins with this character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a text with ": " in it lacks its quotes',
  MISSING_CHAR: 'a colon, comma, space, closing quote or closing bracket is missing',
  MULTIPLE_DOCS: 'a second document begins here, and only one is read',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAB_AS_INDENT: 'this is indented with a tab; YAML needs spaces',
};

/** With its aliases written out, a file may be this many times its size, plus the allowance. */
const MAX_GROWTH = 4;
const ALLOWANCE = 100_000;

/** The booleans of YAML 1.1, in which Hermes reads its file. */
const WORDS = new Map(Object.entries({ yes: true, on: true, no: false, off: false }));

/** Throws its first `Fault`. */
export function parseYaml(text: string, findings: Findings): Item {
  const lineCounter = new LineCounter();
  // The parser's search for repeated keys takes quadratic time.
  const { contents, errors } = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  const placeAt = (offset: number): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  const placeOf = ({ range }: ParsedNode): Place => placeAt(range[0]);
  const [error] = errors;
  if (error) throw new Fault(placeAt(error.pos[0]), CAUSES[error.code] ?? 'this is not YAML');

  const targets = aliasTargets(contents);
  let budget = text.length * MAX_GROWTH + ALLOWANCE;
  const resolve = (node: ParsedNode | null): ParsedNode | null => {
    if (!node) return null;
    const target = isAlias(node) ? targets.get(node) : node;
    if (!target) throw new Fault(placeOf(node), 'this alias has no anchor before it, or stands inside its anchor');
    budget -= 1 + (isScalar(target) ? target.source.length : 0);
    if (budget < 0) throw new Fault(placeOf(node), 'aliases repeat too much of the file');
    return target;
  };

  const fill = (item: Item, node: ParsedNode | null): void => {
    if (isMap(node)) addPairs(item, node, false);
    if (isSeq(node)) for (const element of node.items) add(item, element, placeOf(element));
  };
  const add = (parent: Item, written: ParsedNode | null, at: Place & { name?: string }): void => {
    const node = resolve(written);
    fill(attach(parent, contentOf(node, parent), at, findings), node);
  };
  const addPairs = (item: Item, { items }: YAMLMap.Parsed, isMerged: boolean): void => {
    const merged: (ParsedNode | null)[] = [];
    for (const { key, value } of items) {
      const name = resolve(key);
      if (!isScalar(name)) throw new Fault(placeOf(key), 'a name is expected');
      if (name.source === '<<' && name.type === 'PLAIN') merged.push(resolve(value));
      else if (!isMerged || !item.peek(name.source)) add(item, value, { ...placeOf(key), name: name.source });
    }
    for (const source of merged.flatMap((one) => (isSeq(one) ? one.items.map(resolve) : [one]))) {
      if (!isMap(source)) throw item.fault('may merge only maps with <<');
      addPairs(item, source, true);
    }
  };

  const root = new Item(isSeq(contents) ? [] : new Map(), 1, 1);
  fill(root, contents);
  return root;
}

/** In one pass, where the parser would search the document for each alias. An anchor counts once it has ended. */
function aliasTargets(contents: ParsedNode | null): Map<Alias, ParsedNode | undefined> {
  const anchors = new Map<string, ParsedNode>();
  const targets = new Map<Alias, ParsedNode | undefined>();
  const walk = (node: ParsedNode | null): void => {
    if (isAlias(node)) targets.set(node, anchors.get(node.source));
    if (isMap(node)) for (const { key, value } of node.items) [key, value].forEach(walk);
    if (isSeq(node)) node.items.forEach(walk);
    if (node?.anchor) anchors.set(node.anchor, node);
  };
  walk(contents);
  return targets;
}

function contentOf(node: ParsedNode | null, parent: Item): Content {
  if (isScalar(node)) return scalarOf(node, parent.isList || parent.key === 'env' || parent.key === 'headers');
  return node && (isSeq(node) ? [] : new Map());
}

function scalarOf({ value, source, type }: Scalar.Parsed, isText: boolean): Content {
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'number') return { spelling: source };
  return (type === 'PLAIN' && !isText ? WORDS.get(source.toLowerCase()) : undefined) ?? source;
}
