import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { rotateKey, type Key } from '../../../api';
import { control } from '../../../kit/forms/controls';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Submission } from '../../../kit/forms/submission';
import { accessTexts } from '../access.texts';
import { texts } from './keys.texts';

const HOUR_MS = 3_600_000;
const OVERLAPS_MS = { now: 0, hour: HOUR_MS, day: 24 * HOUR_MS, week: 7 * 24 * HOUR_MS };

@Component({
  selector: 'tw-rotate-dialog',
  imports: [FormDialog, Select],
  template: `
    <tw-form-dialog
      [heading]="a.ask(t.rotate, data.name)"
      [action]="t.rotate"
      [form]="form"
      [submission]="submission"
      (send)="rotate()"
    >
      <p>{{ t.rotateEffect }}</p>
      <tw-select [label]="t.overlap" [options]="optionsOf(t.overlaps)" [control]="form.controls.overlap" />
    </tw-form-dialog>
  `,
})
export class RotateDialog {
  readonly data = inject<Key>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, Key>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly optionsOf = optionsOf;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ overlap: control<keyof typeof OVERLAPS_MS>('now') });

  protected rotate(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const body = { overlapMs: OVERLAPS_MS[this.form.controls.overlap.value] };
      this.dialog.close(await rotateKey({ path: { ref: this.data.id }, body }));
    });
  }
}
