import type { Item } from '../item.ts';
import type { Habits } from './habits.ts';

type Unit = NonNullable<Habits['timeoutUnit']>;

const FACTORS: Record<Unit, number> = { seconds: 1000, milliseconds: 1 };
const MAX_MS = 2 ** 31 - 1;
/** An hour. As milliseconds, a number up to this would leave a call hardly any time. */
const MAX_LIKELY_SECONDS = 3600;

const SPELLINGS: [key: string, option: string, unit: Unit][] = [
  ['tool_timeout_sec', 'timeout', 'seconds'],
  ['startup_timeout_sec', 'startTimeout', 'seconds'],
  ['startup_timeout_ms', 'startTimeout', 'milliseconds'],
  ['connect_timeout', 'startTimeout', 'seconds'],
];

/** The timeouts that clients write in the entry itself, as our options. Those in `stated` are not looked for. */
export function readTimeouts(entry: Item, stated: object, { timeoutUnit, timeoutFor }: Habits): object {
  const options = new Map<string, number>();
  const read = (key: string, option: string, known: Unit | undefined): void => {
    if (option in stated || options.has(option) || entry.get(key).isUnset) return;
    const item = entry.get(key);
    const amount = Number(item.text());
    if (!(amount >= 0)) throw item.fault('must be a number that is not negative');
    if (amount === 0) {
      item.remark('is 0, so the default holds.');
      return;
    }

    const unit = known ?? (amount > MAX_LIKELY_SECONDS ? 'milliseconds' : 'seconds');
    const isOdd = unit === 'seconds' ? amount > MAX_LIKELY_SECONDS : amount < 1000;
    if (key === 'timeout' && (!known || isOdd || timeoutFor === 'start')) {
      const span = timeoutFor === 'start' ? 'the start' : 'each call';
      item.remark(`is read as ${unit} for ${span}. To leave no doubt, write options.${option} in milliseconds.`);
    }
    options.set(option, Math.min(Math.ceil(amount * FACTORS[unit]), MAX_MS));
  };
  for (const spelling of SPELLINGS) read(...spelling);
  read('timeout', timeoutFor === 'start' ? 'startTimeout' : 'timeout', timeoutUnit);
  return Object.fromEntries(options);
}
