import { FormControl, Validators, type AbstractControl, type ValidatorFn } from '@angular/forms';

export const MIN_PASSWORD_LENGTH = 8;

/** A control that never becomes null by itself. */
export const control = <Value>(value: Value, ...validators: ValidatorFn[]): FormControl<Value> =>
  new FormControl(value, { nonNullable: true, validators });

export const numberControl = (value: number | undefined, ...validators: ValidatorFn[]): FormControl<number | null> =>
  control<number | null>(value ?? null, ...validators);

export const required: ValidatorFn = ({ value }) =>
  value === null || value === '' || (Array.isArray(value) && value.length === 0) ? { required: true } : null;

/** Lets an empty text pass. */
export const validJson: ValidatorFn = ({ value }) => {
  try {
    if (value) JSON.parse(value as string);
    return null;
  } catch {
    return { json: true };
  }
};

export const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

export const trimmedLinesOf = (text: string): string[] => linesOf(text).map((line) => line.trim());

const scales = new WeakMap<AbstractControl, number>();

/** A number in a larger unit than the API's. `scale` is how many of the API's units the shown one has. */
export function scaledControl(
  value: number | undefined,
  scale: number,
  ...validators: ValidatorFn[]
): FormControl<number | null> {
  const scaled = numberControl(value === undefined ? undefined : value / scale, ...validators);
  scales.set(scaled, scale);
  return scaled;
}

export const scaleOf = (held: AbstractControl): number => scales.get(held) ?? 1;

/** The API counts in milliseconds, and people in seconds. */
export const secondsControl = (ms: number | undefined): FormControl<number | null> =>
  scaledControl(ms, 1000, Validators.min(0.001));

export const millisecondsOf = (seconds: number | null): number | undefined =>
  seconds === null ? undefined : Math.round(seconds * 1000);
