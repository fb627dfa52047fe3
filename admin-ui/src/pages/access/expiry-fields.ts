import { Component, computed, input } from '@angular/core';
import { controlState } from '../../kit/forms/control-state';
import { Field } from '../../kit/forms/field';
import { optionsOf, Select } from '../../kit/forms/select';
import { accessTexts } from './access.texts';
import type { ExpiryControls } from './expiry-form';

@Component({
  selector: 'tw-expiry-fields',
  imports: [Field, Select],
  template: `
    <tw-select [label]="t.expires" [options]="options()" [control]="controls().lifetime" />
    @if (lifetime() === 'date') {
      <tw-field type="datetime-local" [label]="t.expiresAt" [control]="controls().expiresAt" />
    }
  `,
  host: { class: 'columns' },
})
export class ExpiryFields {
  readonly controls = input.required<ExpiryControls>();
  readonly mayLast = input(true);
  protected readonly t = accessTexts;
  protected readonly lifetime = controlState(() => this.controls().lifetime).value;
  protected readonly options = computed(() =>
    optionsOf(accessTexts.lifetimes).filter(({ value }) => this.mayLast() || value !== 'never'),
  );
}
