import { Component, inject, signal } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { createKey, updateKey, type Key } from '../../../api';
import { Session } from '../../../core/session';
import { Confirmation } from '../../../kit/confirmation';
import { control, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { GrantFields } from '../../../kit/forms/grant-fields';
import { grantForm, grantOf } from '../../../kit/forms/grant-form';
import { Limits } from '../../../kit/forms/limits';
import { limitsForm, limitsOf } from '../../../kit/forms/limits-form';
import { Submission } from '../../../kit/forms/submission';
import { Pick } from '../../../kit/pick';
import { suggest } from '../../../kit/suggestions';
import { accessTexts } from '../access.texts';
import { ExpiryFields } from '../expiry-fields';
import { expiryControls, expiryOf } from '../expiry-form';
import { texts } from './keys.texts';

@Component({
  selector: 'tw-key-dialog',
  imports: [ExpiryFields, Field, FormDialog, GrantFields, Limits, Pick],
  template: `
    <tw-form-dialog
      [heading]="before ? a.editItem(before.name) : t.newKey"
      [action]="before ? t.save : t.create"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      <tw-field [label]="t.name" [control]="form.controls.name" />
      @if (isAdmin && !before) {
        <div>
          <span class="label">{{ a.owner }}</span>
          <tw-pick [label]="a.owner" [placeholder]="t.none" [suggest]="suggest.users" [(value)]="owner" />
          <p class="hint">{{ t.ownerHint }}</p>
        </div>
      }
      <tw-grant-fields [label]="a.grant" [hint]="owner() || !isAdmin ? t.grantHint : ''" [form]="form.controls.grant" />
      <tw-expiry-fields [controls]="form.controls" [mayLast]="isAdmin || !before?.expiresAt" />
      @if (isAdmin) {
        <tw-limits [form]="form.controls.limits" />
      }
    </tw-form-dialog>
  `,
})
export class KeyDialog {
  readonly data = inject<{ key?: Key; group?: string }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, Key>>(MatDialogRef);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly suggest = suggest;
  protected readonly isAdmin = inject(Session).can('manage');
  protected readonly before = this.data.key;
  protected readonly submission = new Submission();
  protected readonly owner = signal(this.before?.owner ?? undefined);
  protected readonly form = new FormGroup({
    name: control(this.before?.name ?? '', required),
    grant: grantForm(this.before?.grant ?? { all: !this.isAdmin, groups: this.data.group ? [this.data.group] : [] }),
    limits: limitsForm(this.before?.limits),
    ...expiryControls(this.before?.expiresAt, 'never'),
  });

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const saved = await (this.before ? this.update(this.before) : this.create());
      if (saved) this.dialog.close(saved);
    });
  }

  private fields() {
    const { controls } = this.form;
    return {
      name: controls.name.value.trim(),
      grant: grantOf(controls.grant),
      expiresAt: expiryOf(controls, this.before?.expiresAt),
    };
  }

  private async create(): Promise<Key | false> {
    const body = { ...this.fields(), owner: this.owner(), limits: limitsOf(this.form.controls.limits) };
    return (await this.confirmation.review({ kind: 'key', action: 'create', body })) && createKey({ body });
  }

  private async update({ id: ref, etag }: Key): Promise<Key | false> {
    const body = { ...this.fields(), limits: this.form.controls.limits.getRawValue() };
    const isAgreed = await this.confirmation.review({ kind: 'key', action: 'update', ref, body });
    return isAgreed && updateKey({ path: { ref }, headers: { 'If-Match': etag }, body });
  }
}
