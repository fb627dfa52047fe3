import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { type CatalogEntry, type Server } from '../../../api';
import { control } from '../../../kit/forms/controls';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Submission } from '../../../kit/forms/submission';
import { texts } from './detail.texts';
import { Overrides, readOnlyOverrideOf } from './overrides';

const VERDICTS = { claim: null, yes: true, no: false };

@Component({
  selector: 'tw-read-only-dialog',
  imports: [FormDialog, Select],
  template: `
    <tw-form-dialog [heading]="data.entry.ownName" [form]="form" [submission]="submission" (send)="save()">
      <p>{{ t.claims[isClaimed ? 'yes' : 'no'] }}</p>
      <tw-select
        [label]="t.isItReadOnly"
        [hint]="t.readOnlyHint"
        [options]="optionsOf(t.readOnlyChoices)"
        [control]="form.controls.verdict"
      />
    </tw-form-dialog>
  `,
})
export class ReadOnlyDialog {
  readonly data = inject<{ server: Server; entry: CatalogEntry }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly overrides = inject(Overrides);
  private readonly before = readOnlyOverrideOf(this.data.server, this.data.entry);
  private readonly annotations = this.data.entry.definition['annotations'] as
    Record<string, unknown> | null | undefined;
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly isClaimed = this.annotations?.['readOnlyHint'] === true;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    verdict: control<keyof typeof VERDICTS>(this.before === undefined ? 'claim' : this.before ? 'yes' : 'no'),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const change = { readOnly: VERDICTS[this.form.controls.verdict.value] };
      if (await this.overrides.set(this.data.server, this.data.entry, change)) this.dialog.close();
    });
  }
}
