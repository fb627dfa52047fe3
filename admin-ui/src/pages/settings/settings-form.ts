import { FormRecord, type AbstractControl } from '@angular/forms';
import type { Settings } from '../../api';
import { control, required, scaledControl, trimmedLinesOf } from '../../kit/forms/controls';
import { grantForm, grantOf, type Grant, type GrantForm } from '../../kit/forms/grant-form';
import { SETTING_NAMES, SETTINGS, unitOf, UNITS, type SettingName } from './setting-table';

function controlOf(name: SettingName, value: unknown): AbstractControl {
  const [{ input }, unit] = [SETTINGS[name], unitOf(SETTINGS[name])];
  if (input === 'grant') return grantForm(value as Grant);
  if (input === 'lines') return control((value as string[]).join('\n'));
  return unit ? scaledControl(value as number, UNITS[unit], required) : control(value);
}

function valueOf(name: SettingName, held: AbstractControl): unknown {
  const [{ input }, unit] = [SETTINGS[name], unitOf(SETTINGS[name])];
  if (input === 'grant') return grantOf(held as GrantForm);
  if (input === 'lines') return trimmedLinesOf(held.value as string);
  return unit ? Math.round((held.value as number) * UNITS[unit]) : held.value;
}

export function settingsForm(settings: Settings, isEditable: (name: SettingName) => boolean): FormRecord {
  const form = new FormRecord<AbstractControl>({});
  for (const name of SETTING_NAMES) form.addControl(name, controlOf(name, settings[name]));
  for (const name of SETTING_NAMES) if (!isEditable(name)) form.controls[name]?.disable();
  return form;
}

/** Only what differs, so that two admins can change different settings at once. */
export function changesOf({ controls }: FormRecord, before: Settings): Partial<Settings> {
  const edited = SETTING_NAMES.flatMap((name) =>
    controls[name]?.dirty ? [[name, valueOf(name, controls[name])] as const] : [],
  );
  return Object.fromEntries(edited.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])));
}
