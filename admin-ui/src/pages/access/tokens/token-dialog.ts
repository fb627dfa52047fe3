import { Component, computed, inject } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { createToken, type Account, type Token } from '../../../api';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Submission } from '../../../kit/forms/submission';
import { ExpiryFields } from '../expiry-fields';
import { expiryControls, expiryOf } from '../expiry-form';
import { texts } from './tokens.texts';

@Component({
  selector: 'tw-token-dialog',
  imports: [ExpiryFields, Field, FormDialog, Select],
  template: `
    <tw-form-dialog [heading]="t.newToken" [action]="t.create" [form]="form" [submission]="submission" (send)="save()">
      <tw-field [label]="t.name" [control]="form.controls.name" />
      <tw-select [label]="t.role" [options]="roles()" [control]="form.controls.role" />
      <tw-expiry-fields [controls]="form.controls" [mayLast]="false" />
    </tw-form-dialog>
  `,
})
export class TokenDialog {
  readonly data = inject<Account>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, Token>>(MatDialogRef);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    name: control('', required),
    role: control(this.data.role),
    ...expiryControls(undefined, 'quarter'),
  });

  protected readonly roles = computed(() => {
    const { role } = this.data;
    return optionsOf(texts.roles, texts.roleHints).filter(
      ({ value }) => role === 'admin' || value === role || (role === 'operator' && value === 'member'),
    );
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const { name, role } = this.form.getRawValue();
      this.dialog.close(
        await createToken({ body: { name: name.trim(), role, expiresAt: expiryOf(this.form.controls) ?? '' } }),
      );
    });
  }
}
