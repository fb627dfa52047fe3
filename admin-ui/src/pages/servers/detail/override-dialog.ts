import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import type { CatalogEntry, Server } from '../../../api';
import { control } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { Submission } from '../../../kit/forms/submission';
import { texts } from './detail.texts';
import { isDescribed, Overrides } from './overrides';

@Component({
  selector: 'tw-override-dialog',
  imports: [Field, FormDialog],
  template: `
    <tw-form-dialog [heading]="data.entry.ownName" [form]="form" [submission]="submission" (send)="save()">
      <div>
        <span class="label">{{ t.own }}</span>
        <p class="muted prose">{{ data.entry.definition['description'] || t.none }}</p>
      </div>
      <tw-field
        type="area"
        [rows]="4"
        [label]="t.override"
        [hint]="t.overrideHint"
        [control]="form.controls.description"
      />
    </tw-form-dialog>
  `,
})
export class OverrideDialog {
  readonly data = inject<{ server: Server; entry: CatalogEntry }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);

  private readonly overrides = inject(Overrides);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    description: control(isDescribed(this.data.entry) ? this.data.entry.description : ''),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const patch = { description: this.form.controls.description.value.trim() || null };
      if (await this.overrides.set(this.data.server, this.data.entry, patch)) this.dialog.close();
    });
  }
}
