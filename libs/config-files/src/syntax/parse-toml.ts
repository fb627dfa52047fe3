import { ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { Fault, type Findings, type Place } from '../findings.ts';
import { Item, type Content } from '../item.ts';
import { attach, TOO_DEEP } from './attach.ts';

type Step = Place & { name?: string };

const placeOf = ({ loc: { start } }: AST.TOMLNode): Place => ({ line: start.line, column: start.column + 1 });

const stepsOf = ({ keys }: AST.TOMLKey): Step[] =>
  keys.map((key) => ({ ...placeOf(key), name: key.type === 'TOMLBare' ? key.name : key.value }));

/** Throws its first `Fault`. */
export function parseToml(text: string, findings: Findings): Item {
  const root = new Item(new Map(), 1, 1);

  const child = (table: Item, step: Step, empty: Content): Item =>
    table.peek(step.name ?? '') ?? attach(table, empty, step, findings);
  // A name that stands for an array of tables means the latest of them.
  const descend = (from: Item, steps: Step[]): Item =>
    steps.reduce((table, step) => {
      const item = child(table, step, new Map());
      return Array.isArray(item.content) ? (item.content.at(-1) ?? item) : item;
    }, from);

  const addValue = (parent: Item, node: AST.TOMLContentNode, step: Step): void => {
    const item = attach(parent, contentOf(node), step, findings);
    if (node.type === 'TOMLArray') for (const element of node.elements) addValue(item, element, placeOf(element));
    if (node.type === 'TOMLInlineTable') for (const pair of node.body) addPair(item, pair);
  };
  const addPair = (table: Item, { key, value }: AST.TOMLKeyValue): void => {
    const steps = stepsOf(key);
    const last = steps.pop() ?? placeOf(key);
    addValue(descend(table, steps), value, last);
  };
  const open = ({ key, kind }: AST.TOMLTable): Item => {
    const steps = stepsOf(key);
    const list = kind === 'array' ? steps.pop() : undefined;
    const table = descend(root, steps);
    return list ? attach(child(table, list, []), new Map(), list, findings) : table;
  };

  for (const node of syntaxOf(text).body) {
    const table = node.type === 'TOMLTable' ? open(node) : root;
    for (const pair of node.type === 'TOMLTable' ? node.body : [node]) addPair(table, pair);
  }
  return root;
}

function contentOf(node: AST.TOMLContentNode): Content {
  if (node.type === 'TOMLArray') return [];
  if (node.type === 'TOMLInlineTable') return new Map();
  if (node.kind === 'string' || node.kind === 'boolean') return node.value;
  return node.kind === 'integer' || node.kind === 'float' ? { spelling: node.number } : node.datetime;
}

function syntaxOf(text: string): AST.TOMLTopLevelTable {
  try {
    return parseTOML(text, { tomlVersion: '1.1' }).body[0];
  } catch (error) {
    // The parser runs out of stack on either.
    if (error instanceof RangeError) throw new Error(`${TOO_DEEP}, or one of them is too long`, { cause: error });
    if (!(error instanceof ParseError)) throw error;
    throw new Fault({ line: error.lineNumber, column: error.column + 1 }, causeOf(error));
  }
}

function causeOf({ message }: ParseError): string {
  if (message.includes('escape')) return 'this text has a lone backslash; put a path in single quotes';
  // The only messages that quote a part of the text.
  if (message.includes('code point')) return 'this is not TOML: it has an invalid character';
  return `this is not TOML: ${message.charAt(0).toLowerCase()}${message.slice(1)}`;
}
