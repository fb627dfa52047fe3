// Parsers for the values of flags.
import { InvalidArgumentError } from 'commander';
import { usageError } from '../failure.ts';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const SPAN = /^(\d{1,6}(?:\.\d+)?)([smhdw])$/;

export const wholeNumber =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };

/** In any case. */
export const oneOf =
  <const Choice extends string>(...choices: Choice[]) =>
  (text: string): Choice => {
    const choice = choices.find((one) => one === text.toLowerCase());
    if (choice) return choice;
    throw new InvalidArgumentError(`It must be one of ${choices.join(', ')}.`);
  };

/** For a flag that may be repeated. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** In milliseconds. A bare number means seconds. */
export function span(text: string): number {
  const [, count, unit = ''] = SPAN.exec(/\d$/.test(text) ? `${text}s` : text) ?? [];
  const ms = Number(count) * (UNIT_MS[unit] ?? NaN);
  if (Number.isNaN(ms)) throw new InvalidArgumentError('It must be seconds, or a time such as 15m, 12h or 30d.');
  return Math.round(ms);
}

/** Whole seconds, from a `span`. */
export const seconds =
  (most: number) =>
  (text: string): number => {
    const count = Math.ceil(span(text) / 1000);
    if (count >= 1 && count <= most) return count;
    throw new InvalidArgumentError(`It must be from 1 to ${most} seconds.`);
  };

/** `Date.parse` takes the 31st of February for a day in March. */
function startsWithDay(text: string): boolean {
  const day = text.slice(0, 10);
  return /^\d{4}-\d\d-\d\d$/.test(day) && (new Date(day).toJSON() as string | null)?.startsWith(day) === true;
}

/** A moment in RFC 3339, from a date or a span from now. Commander would turn a `null` into text. */
export function expiry(text: string): { at: string | null } {
  if (text === 'never') return { at: null };
  const ms = SPAN.test(text) ? Date.now() + span(text) : startsWithDay(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(ms))
    throw new InvalidArgumentError('It must be a span such as 90d, a date such as 2030-01-31, or never.');
  return { at: new Date(ms).toISOString() };
}

/** From `NAME=TEXT`, or `NAME=env:VARIABLE`. What was typed may be a secret, so no error repeats it. */
export function namedValue(text: string): [name: string, value: string] {
  const [name, given = ''] = splitAt(text, '=') ?? [];
  if (name === undefined) throw usageError('--value takes NAME=TEXT, or NAME=env:VARIABLE.');
  const value = given.startsWith('env:') ? process.env[given.slice('env:'.length)] : given;
  if (value === undefined) throw usageError(`This shell has no variable for the value ${name}.`);
  return [name, value];
}

/** The two sides of the first separator, or nothing if there is no name before one. */
export function splitAt(text: string, separator: string): [name: string, value: string] | undefined {
  const at = text.indexOf(separator);
  return at > 0 ? [text.slice(0, at), text.slice(at + separator.length)] : undefined;
}
