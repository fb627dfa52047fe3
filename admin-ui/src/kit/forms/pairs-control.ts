import type { FormControl, ValidatorFn } from '@angular/forms';
import { control } from './controls';

export interface Pair {
  name: string;
  value: string;
}

const validPairs: ValidatorFn = (checked) => {
  const pairs = checked.value as Pair[];
  if (pairs.some(({ name, value }) => value && !name.trim())) return { unnamed: true };
  const names = pairs.map(({ name }) => name.trim()).filter(Boolean);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  return repeated === undefined ? null : { repeated };
};

export const pairsControl = (record: Record<string, string> = {}): FormControl<Pair[]> =>
  control(
    Object.entries(record).map(([name, value]) => ({ name, value })),
    validPairs,
  );

export const recordOf = (pairs: readonly Pair[]): Record<string, string> =>
  Object.fromEntries(pairs.filter(({ name }) => name.trim()).map(({ name, value }) => [name.trim(), value]));
