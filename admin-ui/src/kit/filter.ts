import { Component, input, output } from '@angular/core';
import { MatSelectModule } from '@angular/material/select';
import { words } from '../core/texts';
import type { Option } from './forms/select';

/** One of a few values, or any. */
@Component({
  selector: 'tw-filter',
  imports: [MatSelectModule],
  template: `
    <mat-form-field appearance="outline" subscriptSizing="dynamic">
      <mat-select
        panelWidth=""
        [placeholder]="label()"
        [aria-label]="label()"
        [value]="value()"
        (valueChange)="valueChange.emit($event)"
      >
        @if (isOptional()) {
          <mat-option>{{ t.all }}</mat-option>
        }
        @for (option of options(); track option.value) {
          <mat-option [value]="option.value">{{ option.label }}</mat-option>
        }
      </mat-select>
    </mat-form-field>
  `,
  styles: ':host { display: block }',
})
export class Filter<Value extends string> {
  readonly label = input.required<string>();
  readonly options = input.required<Option<Value>[]>();
  readonly value = input.required<string | undefined>();
  readonly isOptional = input(true);
  readonly valueChange = output<Value | undefined>();
  protected readonly t = words;
}
