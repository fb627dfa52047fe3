import { Component, input, output } from '@angular/core';
import { MatButtonToggleModule } from '@angular/material/button-toggle';
import type { Option } from './forms/select';

/** One of two to four, all in sight. */
@Component({
  selector: 'tw-segments',
  imports: [MatButtonToggleModule],
  template: `
    <mat-button-toggle-group
      hideSingleSelectionIndicator
      [attr.aria-label]="label()"
      [value]="value()"
      [disabled]="disabled()"
      (change)="valueChange.emit($event.value)"
    >
      @for (option of options(); track option.value) {
        <mat-button-toggle [value]="option.value">{{ option.label }}</mat-button-toggle>
      }
    </mat-button-toggle-group>
  `,
  styles: ':host { display: flex; max-width: 100% }',
})
export class Segments<Value extends string> {
  readonly label = input.required<string>();
  readonly options = input.required<Option<Value>[]>();
  readonly value = input.required<Value>();
  readonly disabled = input(false);
  readonly valueChange = output<Value>();
}
