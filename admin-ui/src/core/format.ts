import { locale } from './language';

type Moment = string | number;

const UNKNOWN = '–';
const TIME_UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;
const SIZE_UNITS = [
  ['GiB', 2 ** 30],
  ['MiB', 2 ** 20],
  ['KiB', 2 ** 10],
] as const;

const number = (value: number, options?: Intl.NumberFormatOptions): string => value.toLocaleString(locale(), options);
const rounded = (value: number): string => number(value, { maximumFractionDigits: value < 10 ? 1 : 0 });
const date = (at: Moment, options: Intl.DateTimeFormatOptions): string =>
  new Date(at).toLocaleString(locale(), options);

/** Each reads the language's signal, so templates follow a switch. */
export const format = {
  count: (value: number): string => number(value),
  compact: (value: number): string => number(value, { notation: 'compact', maximumFractionDigits: 1 }),
  percent: (share: number): string => number(share, { style: 'percent', maximumFractionDigits: 1 }),
  score: (value: number | null): string => value?.toFixed(2) ?? UNKNOWN,

  duration: (ms: number | null): string => {
    if (ms === null) return UNKNOWN;
    const [unit, size] = TIME_UNITS.find(([, length]) => ms >= length) ?? ['millisecond', 1];
    return number(ms / size, { style: 'unit', unit, maximumFractionDigits: ms / size < 10 ? 1 : 0 });
  },

  bytes: (value: number): string => {
    const [unit, size] = SIZE_UNITS.find(([, length]) => value >= length) ?? ['B', 1];
    return `${rounded(value / size)} ${unit}`;
  },

  moment: (at: Moment): string => date(at, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' }),
  shortMoment: (at: Moment): string =>
    date(at, {
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
      hourCycle: 'h23',
    }),
  day: (at: Moment, timeZone?: string): string => date(at, { month: 'short', day: 'numeric', timeZone }),
  minute: (at: Moment): string => date(at, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }),
  second: (at: Moment): string => date(at, { timeStyle: 'medium', hourCycle: 'h23' }),

  relative: (at: Moment, now: number): string => {
    const distance = new Date(at).getTime() - now;
    const [unit, size] = TIME_UNITS.find(([, length]) => Math.abs(distance) >= length) ?? ['second', 1000];
    return new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' }).format(Math.round(distance / size), unit);
  },

  list: (items: readonly string[]): string => new Intl.ListFormat(locale()).format(items),
  json: (value: unknown): string => JSON.stringify(value, undefined, 2),
};
