import { Component, input, output } from '@angular/core';
import type { FormControl } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { defineTexts } from '../../core/texts';
import { Toggle } from '../../kit/forms/toggle';

const texts = defineTexts({ required: 'Required' }, { required: '必填' });

/** A value that users will be asked for. Its content is the fields that describe it. */
@Component({
  selector: 'tw-declared-row',
  imports: [MatButton, Toggle],
  template: `
    <ng-content />
    <div class="row spread">
      <tw-toggle [label]="t.required" [control]="required()" />
      <button matButton type="button" [attr.aria-label]="t.removeItem(name())" (click)="remove.emit()">
        {{ t.remove }}
      </button>
    </div>
  `,
  host: { class: 'inset stack tight' },
})
export class DeclaredRow {
  readonly name = input.required<string>();
  readonly required = input.required<FormControl<boolean>>();
  readonly remove = output();
  protected readonly t = texts;
}
