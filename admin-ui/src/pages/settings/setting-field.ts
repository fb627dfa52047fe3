import { Component, computed, input } from '@angular/core';
import type { AbstractControl, FormControl } from '@angular/forms';
import { Field } from '../../kit/forms/field';
import { GrantFields } from '../../kit/forms/grant-fields';
import type { GrantForm } from '../../kit/forms/grant-form';
import { Select } from '../../kit/forms/select';
import { Toggle } from '../../kit/forms/toggle';
import { Icon } from '../../kit/icon';
import { settingTexts } from './setting-names.texts';
import { SETTINGS, unitOf, type SettingName } from './setting-table';
import { texts } from './settings.texts';

const TYPES: Partial<Record<string, 'text' | 'password' | 'area'>> = {
  text: 'text',
  secret: 'password',
  lines: 'area',
};

@Component({
  selector: 'tw-setting-field',
  imports: [Field, GrantFields, Icon, Select, Toggle],
  template: `
    @let label = settingTexts[name()][0];
    @let hint = settingTexts[name()][1] ?? '';
    @if (kind() === 'toggle') {
      <tw-toggle [label]="label" [hint]="hint" [control]="asSwitch()" />
    } @else if (kind() === 'grant') {
      <tw-grant-fields [label]="label" [form]="asGrant()" />
    } @else if (options(); as options) {
      <tw-select [label]="label" [hint]="hint" [options]="options" [control]="asText()" />
    } @else {
      <tw-field
        [type]="type()"
        [autocomplete]="type() === 'password' ? 'new-password' : 'off'"
        [label]="label"
        [hint]="hint"
        [unit]="unit()"
        [control]="asText()"
      />
    }
    @if (lockedBy(); as variable) {
      <p class="origin toned" data-tone="warn"><tw-icon name="lock" />{{ t.locked(variable) }}</p>
    } @else if (isInFile()) {
      <p class="origin muted"><tw-icon name="file" />{{ t.inFile }}</p>
    }
  `,
  host: { '[class.whole]': "kind() === 'toggle' || kind() === 'grant'" },
  styles: `
    :host(.whole) {
      grid-column: 1 / -1;
    }
    .origin {
      --icon-size: 13px;
      display: flex;
      align-items: center;
      gap: 4px;
      margin-top: 4px;
      font-size: 0.75rem;
    }
    tw-toggle + .origin {
      margin-left: 44px;
    }
  `,
})
export class SettingField {
  readonly name = input.required<SettingName>();
  readonly control = input.required<AbstractControl | undefined>();
  readonly lockedBy = input<string>();
  readonly isInFile = input(false);
  protected readonly t = texts;
  protected readonly settingTexts = settingTexts;
  protected readonly kind = computed(() => SETTINGS[this.name()].input);
  protected readonly type = computed(() => TYPES[String(this.kind())] ?? 'number');
  protected readonly unit = computed(() => texts.units[unitOf(SETTINGS[this.name()]) ?? 'count']);
  protected readonly asSwitch = computed(() => this.control() as FormControl<boolean>);
  protected readonly asText = computed(() => this.control() as FormControl<string>);
  protected readonly asGrant = computed(() => this.control() as GrantForm);

  protected readonly options = computed(() => {
    const kind = this.kind();
    const labels: Partial<Record<string, string>> = texts.choices;
    return typeof kind === 'string' ? undefined : kind.map((value) => ({ value, label: labels[value] ?? value }));
  });
}
