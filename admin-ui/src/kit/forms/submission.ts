import { inject, signal } from '@angular/core';
import { FormControl, type AbstractControl, type ValidationErrors, type ValidatorFn } from '@angular/forms';
import { Failure } from '../../core/failure';
import { Live } from '../../core/live';
import { scaleOf } from './controls';

/** The control of a field that the hub names with dots, or else of the nearest that holds it, as a list does. */
function controlOf(form: AbstractControl, field: string): AbstractControl | null {
  // A setting has dots in its own name.
  const first = Object.keys(form.getRawValue() as object).find((name) => `${field}.`.startsWith(`${name}.`));
  if (first === undefined) return null;
  const steps = [first, ...field.slice(first.length).split('.').slice(1)];
  return steps.map((_, at) => form.get(steps.slice(0, at + 1))).findLast(Boolean) ?? null;
}

interface Refusal {
  control: AbstractControl | null;
  errors: ValidationErrors;
}

function refusalOf(form: AbstractControl, { field, detail, min, max }: Failure['fields'][number]): Refusal {
  const control = controlOf(form, field);
  const scale = control ? scaleOf(control) : 1;
  if (min !== undefined) return { control, errors: { min: { min: min / scale } } };
  return { control, errors: max === undefined ? { refused: detail } : { max: { max: max / scale } } };
}

const refusalsOf = (form: AbstractControl, { code, fields }: Failure): Refusal[] =>
  code === 'already_exists'
    ? [{ control: form.get('name') ?? form.get('username'), errors: { taken: true } }]
    : fields.map((fault) => refusalOf(form, fault));

/** As a validator, since Angular drops other errors when a control is shown anew. Gives what takes it back. */
function mark({ control, errors }: Refusal): () => void {
  const refused = JSON.stringify(control?.value);
  const validator: ValidatorFn = ({ value }) => (JSON.stringify(value) === refused ? errors : null);
  control?.addValidators(validator);
  control?.updateValueAndValidity();
  return () => {
    control?.removeValidators(validator);
    control?.updateValueAndValidity();
  };
}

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
      const refusals = refusalsOf(form, failure);
      this.refusals.push(...refusals.map(mark));
      // What stands at its field need not be said again.
      if (refusals.length > 0 && refusals.every(({ control }) => control instanceof FormControl && control.enabled))
        this.failure.set(new Failure('invalid_value', '', failure.fields));
    }
    focusFirstFault();
  }
}
