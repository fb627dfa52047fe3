import { Component, inject } from '@angular/core';
import { FormGroup, FormRecord } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { updateConnectionValues, type Connection } from '../../api';
import { control, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { FormDialog } from '../../kit/forms/form-dialog';
import { Submission } from '../../kit/forms/submission';
import { Toggle } from '../../kit/forms/toggle';
import { texts } from './connections.texts';

type Kind = Connection['fields'][number]['kind'];

@Component({
  selector: 'tw-values-dialog',
  imports: [Field, FormDialog, Toggle],
  template: `
    <tw-form-dialog [heading]="t.valuesFor(data.server)" [form]="form" [submission]="submission" (send)="save()">
      <p class="muted">{{ t.valuesHint }}</p>
      @for (field of fields; track $index) {
        <tw-field
          type="password"
          autocomplete="new-password"
          [label]="field.name"
          [hint]="field.description"
          [placeholder]="field.isSet ? t.kept : field.required ? '' : t.optional"
          [control]="field.value"
        />
        @if (field.isSet && !field.required) {
          <tw-toggle [label]="t.removeItem(field.name)" [control]="field.isRemoved" />
        }
      }
    </tw-form-dialog>
  `,
})
export class ValuesDialog {
  readonly data = inject<Connection>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly fields = this.data.fields.map((field) => ({
    ...field,
    value: field.required && !field.isSet ? control('', required) : control(''),
    isRemoved: control(false),
  }));
  protected readonly form = new FormGroup({ headers: this.controlsOf('headers'), env: this.controlsOf('env') });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const body = { headers: this.changesOf('headers'), env: this.changesOf('env') };
      await updateConnectionValues({ path: { ref: this.data.server }, body });
      this.dialog.close();
    });
  }

  private controlsOf(kind: Kind) {
    const fields = this.fields.filter((field) => field.kind === kind);
    return new FormRecord(Object.fromEntries(fields.map(({ name, value }) => [name, value])));
  }

  private changesOf(kind: Kind): Record<string, string | null> {
    const changed = this.fields.filter((one) => one.kind === kind && (one.value.value || one.isRemoved.value));
    return Object.fromEntries(changed.map(({ name, value }) => [name, value.value || null]));
  }
}
