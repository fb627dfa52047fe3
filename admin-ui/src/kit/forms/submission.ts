import { inject, signal } from '@angular/core';
import type { AbstractControl } from '@angular/forms';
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

function markRefused(form: AbstractControl, { code, fields }: Failure): void {
  if (code === 'already_exists') (form.get('name') ?? form.get('username'))?.setErrors({ taken: true });
  for (const { field, detail } of fields) controlOf(form, field)?.setErrors({ refused: detail });
}

/** A refusal may have been due to another field, or to something that has changed since. */
function forgetRefusals(control: AbstractControl): void {
  const { controls = {} } = control as { controls?: Record<string, AbstractControl> };
  Object.values(controls).forEach(forgetRefusals);
  if (control.hasError('refused') || control.hasError('taken')) control.updateValueAndValidity();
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
    forgetRefusals(form);
    form.markAllAsTouched();
    if (!form.invalid) {
      await this.run(work);
      const failure = this.failure();
      if (!failure) {
        this.live.changed();
        return;
      }
      markRefused(form, failure);
    }
    focusFirstFault();
  }
}
