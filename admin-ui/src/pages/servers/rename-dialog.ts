import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { updateServer, type Server } from '../../api';
import { control, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { FormDialog } from '../../kit/forms/form-dialog';
import { Submission } from '../../kit/forms/submission';
import { texts } from './servers.texts';

@Component({
  selector: 'tw-rename-dialog',
  imports: [Field, FormDialog],
  template: `
    <tw-form-dialog
      [heading]="t.rename + ' ' + data.name"
      [action]="t.rename"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      <tw-field [label]="t.name" [hint]="t.renameHint" [control]="form.controls.name" />
      @if (data.inFile) {
        <p class="muted">{{ t.inFile }}</p>
      }
    </tw-form-dialog>
  `,
})
export class RenameDialog {
  readonly data = inject<Server>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ name: control(this.data.name, required) });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      await updateServer({ path: { ref: this.data.id }, body: { name: this.form.controls.name.value.trim() } });
      this.dialog.close();
    });
  }
}
