/** The source text of one valid JSON value, on one line. Relaying it as text keeps every digit and unknown field. */
export type JsonText = string;

export type JsonObject = Record<string, unknown>;

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/;
const LINE_BREAKS = new RegExp(LINE_BREAK, 'g');
const ESCAPED_WORD_CHARACTER = /\\u00(3\d|[46][1-9a-fA-F]|[57][\daA]|5[fF])/;
const ESCAPED_BACKSLASH_OR_WORD_CHARACTER = new RegExp(String.raw`\\\\|${ESCAPED_WORD_CHARACTER.source}`, 'g');

const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

export const isJsonObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function skipSpace(text: string, at: number): number {
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
}

/** The position after the string whose opening quote is at `at`. */
function skipString(text: string, at: number): number {
  for (;;) {
    at = text.indexOf('"', at + 1);
    if (at < 0) return text.length;
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at + 1;
  }
}

function skipValue(text: string, at: number): number {
  let depth = 0;
  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = skipString(text, at);
      continue;
    }
    if (depth === 0 && (code === COMMA || code <= 0x20 || closes(code))) break;
    if (opens(code)) depth++;
    else if (closes(code)) depth--;
    at++;
  }
  return at;
}

/** Whether text, which need not be valid JSON, nests deeper than `limit`. Stops at the first level too many. */
export function nestsDeeperThan(text: string, limit: number): boolean {
  if (text.length <= limit) return false;
  let depth = 0;
  for (let at = 0; at < text.length;) {
    const code = text.charCodeAt(at);
    if (opens(code) && ++depth > limit) return true;
    if (closes(code)) depth--;
    at = code === QUOTE ? skipString(text, at) : at + 1;
  }
  return false;
}

/**
 * Whether text, which need not be valid JSON, holds more than `limit` values below its top, leaving out what is inside
 * a member of the top that `isOpaque` picks. Parsed, a value of three bytes takes twenty times that, so this comes first.
 */
export function holdsMoreValuesThan(text: string, limit: number, isOpaque: (key?: JsonText) => boolean): boolean {
  let [depth, values] = [0, 0];
  for (let at = 0; at < text.length;) {
    const code = text.charCodeAt(at);
    at = code === QUOTE ? skipString(text, at) : at + 1;
    if (opens(code)) depth++;
    else if (closes(code)) depth--;
    if (code !== COMMA && !opens(code)) continue;
    at = skipSpace(text, at);
    if (closes(text.charCodeAt(at))) continue;
    if (++values > limit) return true;
    if (depth !== 1) continue;
    const stringEnd = text.charCodeAt(at) === QUOTE ? skipString(text, at) : at;
    const colon = skipSpace(text, stringEnd);
    if (text[colon] !== ':') at = isOpaque() ? skipValue(text, at) : at;
    else if (isOpaque(text.slice(at, stringEnd))) at = skipValue(text, skipSpace(text, colon + 1));
  }
  return false;
}

/**
 * Puts valid JSON on one line with the same meaning, as stdio and SSE framing need.
 * The Unicode separators are escaped too, since some line readers split on them.
 */
export function oneLine(json: string): JsonText {
  if (!LINE_BREAK.test(json)) return json;
  return json.replace(LINE_BREAKS, (found) =>
    found < ' ' ? ' ' : `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/**
 * `JSON.parse`, with keys such as `name` read as `membersOf` reads them. Node 24 can mistake the key `"n\u0061me"` for
 * a key `n\u0` that it met earlier, and the value that is checked would then differ from the text that is passed on.
 */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!ESCAPED_WORD_CHARACTER.test(text)) return value;
  return JSON.parse(
    text.replace(ESCAPED_BACKSLASH_OR_WORD_CHARACTER, (found, hex: string | undefined) =>
      hex ? String.fromCharCode(parseInt(hex, 16)) : found,
    ),
  );
}

export const toJsonText = (value: unknown): JsonText => oneLine(JSON.stringify(value));

/** The members of a JSON object, each as source text. Of a repeated key the last counts, as in `JSON.parse`. */
export function membersOf(object: JsonText): Map<string, JsonText> {
  const members = new Map<string, JsonText>();
  let at = skipSpace(object, skipSpace(object, 0) + 1);
  while (object.charCodeAt(at) === QUOTE) {
    const keyEnd = skipString(object, at);
    const key = object.slice(at + 1, keyEnd - 1);
    const start = skipSpace(object, skipSpace(object, keyEnd) + 1);
    const end = skipValue(object, start);
    members.set(key.includes('\\') ? (JSON.parse(`"${key}"`) as string) : key, object.slice(start, end));
    at = skipSpace(object, skipSpace(object, end) + 1);
  }
  return members;
}

/** The elements of a JSON array, each as source text. */
export function elementsOf(array: JsonText): JsonText[] {
  const elements: JsonText[] = [];
  let at = skipSpace(array, skipSpace(array, 0) + 1);
  while (at < array.length && !closes(array.charCodeAt(at))) {
    const end = skipValue(array, at);
    elements.push(array.slice(at, end));
    at = skipSpace(array, skipSpace(array, end) + 1);
  }
  return elements;
}

/** Writes members as an object, leaving out those with no value. */
export function objectOf(members: Iterable<readonly [string, JsonText | undefined]>): JsonText {
  let text = '';
  for (const [key, value] of members) {
    if (value !== undefined) text += `${text && ','}${toJsonText(key)}:${value}`;
  }
  return `{${text}}`;
}

/** An object with some members replaced, added, or (by `undefined`) removed, and the others as they were. */
export function withMembers(object: JsonText, changes: Record<string, JsonText | undefined>): JsonText {
  return objectOf(new Map([...membersOf(object), ...Object.entries(changes)]));
}
