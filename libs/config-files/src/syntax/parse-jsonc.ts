import { createScanner, printParseErrorCode, visit, type ParseErrorCode } from 'jsonc-parser';
import { Fault, type Findings, type Place } from '../findings.ts';
import { Item, type Content } from '../item.ts';
import { attach } from './attach.ts';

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

function causeOf(code: ParseErrorCode, token: string): string {
  const name = printParseErrorCode(code);
  const lookAlike = name === 'InvalidSymbol' ? LOOK_ALIKE.exec(token)?.[0].codePointAt(0) : undefined;
  if (lookAlike === undefined) return CAUSES[name] ?? 'this is not JSON';
  const codePoint = lookAlike.toString(16).toUpperCase().padStart(4, '0');
  return `this has the character U+${codePoint}; JSON needs plain spaces, straight double quotes and ASCII punctuation`;
}

/** Whether the text begins with a name, as the inside of an object does when it is copied out of a larger file. */
export function lacksBraces(text: string): boolean {
  const scanner = createScanner(text, true);
  scanner.scan();
  return text[scanner.getTokenOffset()] === '"';
}

/**
 * Parses JSON with comments and trailing commas, with or without its outer braces. Gives nothing for an empty text,
 * and throws its first `Fault`.
 */
export function parseJsonc(written: string, findings: Findings): Item | undefined {
  const isBraced = lacksBraces(written);
  const text = isBraced ? `{${written}\n}` : written;
  const placeOf = (line: number, character: number): Place => ({
    line: line + 1,
    column: isBraced && line === 0 ? Math.max(character, 1) : character + 1,
  });
  let root: Item | undefined;
  let property: (Place & { name: string }) | undefined;
  const open: Item[] = [];

  const add = (content: Content, place: Place): Item => {
    const parent = open.at(-1);
    if (!parent) return (root = new Item(content, place.line, place.column));
    return attach(parent, content, parent.isMap && property ? property : place, findings);
  };

  visit(
    text,
    {
      onObjectBegin: (_offset, _length, line, character) => void open.push(add(new Map(), placeOf(line, character))),
      onArrayBegin: (_offset, _length, line, character) => void open.push(add([], placeOf(line, character))),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty(name, _offset, _length, line, character) {
        property = { name, ...placeOf(line, character) };
      },
      onLiteralValue(value: string | number | boolean | null, offset, length, line, character) {
        const content = typeof value === 'number' ? { spelling: text.slice(offset, offset + length) } : value;
        add(content, placeOf(line, character));
      },
      onError(code, offset, length, line, character) {
        const isPastEnd = isBraced && offset > written.length;
        const place = isPastEnd ? endOf(written) : placeOf(line, character);
        throw new Fault(place, causeOf(code, text.slice(offset, offset + length)));
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return root;
}

function endOf(text: string): Place {
  const lines = text.split('\n');
  return { line: lines.length, column: (lines.at(-1) ?? '').length + 1 };
}
