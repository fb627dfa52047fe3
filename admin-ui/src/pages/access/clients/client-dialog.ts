import { Component, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MatDialogRef } from '@angular/material/dialog';
import { createOAuthClient, type OAuthClient } from '../../../api';
import { control, required, trimmedLinesOf } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { Submission } from '../../../kit/forms/submission';
import { Toggle } from '../../../kit/forms/toggle';
import { texts } from './clients.texts';

@Component({
  selector: 'tw-client-dialog',
  imports: [Field, FormDialog, Toggle],
  template: `
    <tw-form-dialog [heading]="t.newClient" [action]="t.create" [form]="form" [submission]="submission" (send)="save()">
      <tw-field [label]="t.name" [hint]="t.nameHint" [control]="form.controls.name" />
      <tw-field
        mono
        type="area"
        [label]="t.redirectUris"
        [hint]="t.redirectUrisHint"
        [control]="form.controls.redirectUris"
      />
      <tw-toggle [label]="t.hasSecret" [hint]="t.hasSecretHint" [control]="form.controls.hasSecret" />
    </tw-form-dialog>
  `,
})
export class ClientDialog {
  readonly data = undefined;
  readonly dialog = inject<MatDialogRef<unknown, OAuthClient>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    name: control('', required),
    redirectUris: control('', required),
    hasSecret: control(true),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const { name, redirectUris, hasSecret } = this.form.getRawValue();
      const body = { name: name.trim(), redirectUris: trimmedLinesOf(redirectUris), hasSecret };
      this.dialog.close(await createOAuthClient({ body }));
    });
  }
}
