const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;

export type Style = keyof typeof STYLES;

/* eslint-disable no-control-regex -- These are what must not reach a terminal. */
const COLOURS = /\x1b\[[\d;]*m/g;
/** Controls other than a tab and a line feed, and the marks that turn text around. */
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
/* eslint-enable no-control-regex */

/** Text from a server can move the cursor, set the title or fill the clipboard, unless it has been through this. */
export const printable = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(COLOURS, '').replace(UNSAFE, '\ufffd');

/** The same for JSON, with no change of meaning. */
export const printableJson = (json: string): string =>
  json.replace(UNSAFE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);

export const printableLine = (text: string): string => printable(text).replace(/\s*[\n\t]\s*/g, ' ');

export const isInteractive = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== 'dumb';

function hasColours(): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : isInteractive(process.stdout);
}

/** For stdout. The text must be printable already. */
export const paint = (style: Style | undefined, text: string): string =>
  style && text && hasColours() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;

/** A result that has been made printable, and may have colours. */
export const printRendered = (text: string): void => void process.stdout.write(`${text}\n`);

/** A result. */
export const print = (text: string): void => printRendered(printable(text));

/** A stored text, which a file or a pipe gets byte for byte. */
export const printVerbatim = (text: string): void =>
  process.stdout.isTTY ? print(text.replace(/\r?\n$/, '')) : void process.stdout.write(text);

export const printJson = (value: unknown): void => printRendered(printableJson(JSON.stringify(value, undefined, 2)));

/** A message for the person, which a script that reads the result does not get. */
export const tell = (text: string): void => void process.stderr.write(`${printable(text)}\n`);
