import { inject, signal } from '@angular/core';
import type { AbstractControl, ValidationErrors, ValidatorFn } from '@angular/forms';
import { Failure } from '../../core/failure';
import { Live } from '../../core/live';

/** The control of a field that the hub names with dots, or else of the nearest that holds it, as a list does. */
function controlOf(form: AbstractControl, field: string): AbstractControl | null {
  // A setting has dots in its own name.
  const first = Object.keys(form.getRawValue() as object).find((name) => `${field}.`.startsWith(`${name}.`));
  if (first === undefined) return null;
  const steps = [first, ...field.slice(first.length).split('.').slice(1)];
  return steps.map((_, at) => form.get(steps.slice(0, at + 1))).findLast(Boolean) ?? null;
}

/** A validator, since Angular drops other errors when a control is shown anew. Gives what takes it back. */
function refuse(control: AbstractControl | null, errors: ValidationErrors): () => void {
  const refused = JSON.stringify(control?.value);
  const validator: ValidatorFn = ({ value }) => (JSON.stringify(value) === refused ? errors : null);
  control?.addValidators(validator);
  control?.updateValueAndValidity();
  return () => {
    control?.removeValidators(validator);
    control?.updateValueAndValidity();
  };
}

const markRefused = (form: AbstractControl, { code, fields }: Failure): (() => void)[] => [
  ...(code === 'already_exists' ? [refuse(form.get('name') ?? form.get('username'), { taken: true })] : []),
  ...fields.map(({ field, detail }) => refuse(controlOf(form, field), { refused: detail })),
];

function focusFirstFault(): void {
  requestAnimationFrame(() => {
    const scope = [...document.querySelectorAll('[role=dialog]')].at(-1) ?? document;
    const fault = scope.querySelector<HTMLElement>(':is(input, textarea, mat-select).ng-invalid, [data-fault]');
    fault?.closest('details')?.setAttribute('open', '');
    fault?.focus();
  });
}

/** One request at a time from a form or a button, and why it failed. Needs an injection context. */
export class Submission {
  private readonly live = inject(Live);
  private readonly refusals: (() => void)[] = [];
  readonly isBusy = signal(false);
  readonly failure = signal<Failure | undefined>(undefined);

  async run(work: () => Promise<unknown>): Promise<void> {
    if (this.isBusy()) return;
    this.isBusy.set(true);
    this.failure.set(undefined);
    try {
      await work();
    } catch (error) {
      this.failure.set(Failure.of(error));
    } finally {
      this.isBusy.set(false);
    }
  }

  /** A form that is refused, here or by the hub, keeps what was typed and has its faulty fields marked. */
  async submit(form: AbstractControl, work: () => Promise<unknown>): Promise<void> {
    // A refusal may have been due to another field, or to something that has changed since.
    for (const takeBack of this.refusals.splice(0)) takeBack();
    form.markAllAsTouched();
    if (!form.invalid) {
      await this.run(work);
      const failure = this.failure();
      if (!failure) {
        this.live.changed();
        return;
      }
      this.refusals.push(...markRefused(form, failure));
    }
    focusFirstFault();
  }
}
