import { Component, input } from '@angular/core';
import { defineTexts } from '../../core/texts';
import { Field } from './field';
import type { LimitsForm } from './limits-form';

const texts = defineTexts(
  { perMinute: 'Calls per minute', perDay: 'Calls per day', unlimited: 'No limit' },
  { perMinute: '每分钟调用次数', perDay: '每天调用次数', unlimited: '不限' },
);

@Component({
  selector: 'tw-limits',
  imports: [Field],
  template: `
    <tw-field
      type="number"
      [label]="t.perMinute"
      [placeholder]="t.unlimited"
      [control]="form().controls.callsPerMinute"
    />
    <tw-field type="number" [label]="t.perDay" [placeholder]="t.unlimited" [control]="form().controls.callsPerDay" />
  `,
  host: { class: 'columns' },
})
export class Limits {
  readonly form = input.required<LimitsForm>();
  protected readonly t = texts;
}
