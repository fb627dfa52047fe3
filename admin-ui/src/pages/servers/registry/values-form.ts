import { FormArray, FormGroup, type FormControl } from '@angular/forms';
import type { RegistryField } from '../../../api';
import { control, required } from '../../../kit/forms/controls';

/** One control for each value. A field that is not repeated has one. */
export type ValuesControl = FormArray<FormControl<string>>;

export const isNeeded = (field: RegistryField): boolean => field.isRequired && field.default === null;

export interface ValuesForm {
  rows: { field: RegistryField; list: ValuesControl }[];
  /** Its controls are named as the API names a refused value. */
  group: FormGroup;
}

/** What was typed for another version or way stays, where the field is the same. */
export function valuesForm(
  fields: readonly RegistryField[],
  serverName: FormControl<string>,
  before?: ValuesForm,
): ValuesForm {
  const rows = fields.map((field) => ({
    field,
    list:
      before?.rows.find((row) => JSON.stringify(row.field) === JSON.stringify(field))?.list ??
      new FormArray([isNeeded(field) ? control('', required) : control('')]),
  }));
  const named = rows.map(({ field, list }) => [`values.${field.id}`, field.isRepeated ? list : list.at(0)] as const);
  return { rows, group: new FormGroup({ serverName, ...Object.fromEntries(named) }) };
}

/** What was left empty is not sent, so that its default holds. */
export const valuesOf = ({ rows }: ValuesForm): Record<string, string[]> =>
  Object.fromEntries(
    rows
      .map(({ field, list }) => [field.id, list.getRawValue().filter(Boolean)] as const)
      .filter(([, values]) => values.length > 0),
  );
