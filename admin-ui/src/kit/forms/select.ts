import { Component, computed, input } from '@angular/core';
import { ReactiveFormsModule, type FormControl } from '@angular/forms';
import { MatSelectModule } from '@angular/material/select';
import { controlState } from './control-state';
import { newId } from './ids';

export interface Option<Value = string> {
  value: Value;
  label: string;
  hint?: string;
}

/** In the order of `labels`. */
export const optionsOf = <Value extends string>(
  labels: Record<Value, string>,
  hints?: Record<Value, string>,
): Option<Value>[] =>
  (Object.keys(labels) as Value[]).map((value) => ({ value, label: labels[value], hint: hints?.[value] }));

/** One of a few. Below it stands the chosen option's hint, or else its own. */
@Component({
  selector: 'tw-select',
  imports: [MatSelectModule, ReactiveFormsModule],
  template: `
    <span class="label" [id]="id">{{ label() }}</span>
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      <mat-select [formControl]="control()" [aria-labelledby]="id">
        @for (option of options(); track option.value) {
          <mat-option [value]="option.value">{{ option.label }}</mat-option>
        }
      </mat-select>
      @if (shownHint(); as hint) {
        <mat-hint>{{ hint }}</mat-hint>
      }
      <mat-error>{{ state.fault() }}</mat-error>
    </mat-form-field>
  `,
  styles: ':host { display: block; min-width: 0 }',
})
export class Select<Value> {
  readonly control = input.required<FormControl<Value>>();
  readonly label = input.required<string>();
  readonly options = input.required<Option<NoInfer<Value>>[]>();
  readonly hint = input('');
  protected readonly id = newId();
  protected readonly state = controlState<unknown>(() => this.control());
  protected readonly shownHint = computed(
    () => this.options().find(({ value }) => value === this.state.value())?.hint ?? this.hint(),
  );
}
