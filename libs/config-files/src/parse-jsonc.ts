import { printParseErrorCode, visit, type ParseErrorCode } from 'jsonc-parser';
import { Fault, type Findings, type Place } from './findings.ts';
import { Item, type Content } from './item.ts';

const MAX_DEPTH = 256;

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'this is not JSON; names and text need straight double quotes',
  InvalidNumberFormat: 'this is not a number',
  PropertyNameExpected: 'a name in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is expected',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'the file should end here',
  UnexpectedEndOfComment: 'this comment is not closed',
  UnexpectedEndOfString: 'this text has no closing quote',
  UnexpectedEndOfNumber: 'this number is cut short',
  InvalidUnicode: 'this text has a \\u with no four hex digits; write each backslash of a path as \\\\',
  InvalidEscapeCharacter: 'this text has a lone backslash; write each backslash of a path as \\\\',
  InvalidCharacter: 'this text has a tab or another control character',
};

/** Spaces and punctuation that come from a web page or an input method, and look like JSON's own. */
const LOOK_ALIKE = /(?![\0-\x7f])[\p{Z}\p{Cf}\p{P}]/u;
/** As in `"C:\temp"`, which is valid JSON and holds a tab. */
const UNESCAPED_PATH = /^"[A-Za-z]:\\[bfnrt]/;

function causeOf(code: ParseErrorCode, token: string): string {
  const name = printParseErrorCode(code);
  if (token.startsWith('```')) return 'this is the fence of a Markdown block; delete its first and last line';
  const lookAlike = name === 'InvalidSymbol' ? LOOK_ALIKE.exec(token)?.[0].codePointAt(0) : undefined;
  if (lookAlike === undefined) return CAUSES[name] ?? 'this is not JSON';
  const codePoint = lookAlike.toString(16).toUpperCase().padStart(4, '0');
  return `this has the character U+${codePoint}; JSON needs plain spaces, straight double quotes and ASCII punctuation`;
}

/** Parses JSON with comments and trailing commas. Gives nothing for an empty text, and throws its first `Fault`. */
export function parseJsonc(text: string, findings: Findings): Item | undefined {
  let root: Item | undefined;
  let property: (Place & { name: string }) | undefined;
  const open: Item[] = [];

  const add = (content: Content, line: number, character: number): Item => {
    const parent = open.at(-1);
    const siblings = parent?.content;
    if (siblings instanceof Map && property) {
      const item = new Item(content, property.line, property.column, parent, property.name);
      if (siblings.has(property.name)) findings.note(item, `${item.path} is written twice, and the last one counts.`);
      siblings.set(property.name, item);
      return item;
    }
    if (!Array.isArray(siblings)) return (root = new Item(content, line + 1, character + 1));
    const item = new Item(content, line + 1, character + 1, parent, siblings.length);
    siblings.push(item);
    return item;
  };
  const begin = (content: Content, line: number, character: number): void => {
    const item = add(content, line, character);
    if (open.push(item) > MAX_DEPTH) throw new Fault(item, `values are nested more than ${MAX_DEPTH} deep`);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, character) => begin(new Map(), line, character),
      onArrayBegin: (_offset, _length, line, character) => begin([], line, character),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty(name, _offset, _length, line, character) {
        property = { name, line: line + 1, column: character + 1 };
      },
      onLiteralValue(value: string | number | boolean | null, offset, length, line, character) {
        const spelling = text.slice(offset, offset + length);
        const item = add(typeof value === 'number' ? { spelling } : value, line, character);
        if (UNESCAPED_PATH.test(spelling)) {
          findings.note(item, `${item.path} holds a control character. If it is a path, write each backslash as \\\\.`);
        }
      },
      onError(code, offset, length, line, character) {
        throw new Fault({ line: line + 1, column: character + 1 }, causeOf(code, text.slice(offset, offset + length)));
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return root;
}
