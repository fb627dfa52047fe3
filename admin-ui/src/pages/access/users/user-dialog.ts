import { Component, inject } from '@angular/core';
import { FormGroup, Validators } from '@angular/forms';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { createUser, getSettings, updateUser, type User } from '../../../api';
import { load } from '../../../core/load';
import { Confirmation } from '../../../kit/confirmation';
import { controlState } from '../../../kit/forms/control-state';
import { control, MIN_PASSWORD_LENGTH, required } from '../../../kit/forms/controls';
import { Field } from '../../../kit/forms/field';
import { FormDialog } from '../../../kit/forms/form-dialog';
import { GrantFields } from '../../../kit/forms/grant-fields';
import { grantForm, grantOf } from '../../../kit/forms/grant-form';
import { Limits } from '../../../kit/forms/limits';
import { limitsForm, limitsOf } from '../../../kit/forms/limits-form';
import { optionsOf, Select } from '../../../kit/forms/select';
import { Submission } from '../../../kit/forms/submission';
import { accessTexts } from '../access.texts';
import { texts } from './users.texts';

@Component({
  selector: 'tw-user-dialog',
  imports: [Field, FormDialog, GrantFields, Limits, Select],
  template: `
    @let before = data.user;
    <tw-form-dialog
      [heading]="before ? a.editItem(before.username) : t.newUser"
      [action]="before ? t.save : t.create"
      [form]="form"
      [submission]="submission"
      (send)="save()"
    >
      <div class="columns">
        <tw-field [label]="t.username" [control]="form.controls.username" />
        <tw-field type="email" [label]="t.email" [placeholder]="t.optional" [control]="form.controls.email" />
      </div>
      <div class="columns">
        <tw-select [label]="t.role" [options]="optionsOf(t.roles, t.roleHints)" [control]="form.controls.role" />
        <tw-field
          type="password"
          autocomplete="new-password"
          [label]="before ? t.newPassword : t.password"
          [hint]="before ? t.resetHint : t.passwordHint"
          [control]="form.controls.password"
        />
      </div>
      @if (role() === 'member' || role() === 'operator') {
        <tw-grant-fields [label]="t.ownGrant" [hint]="t.grantHint" [form]="form.controls.grant" />
      }
      <tw-limits [form]="form.controls.limits" />
      <details [open]="before?.identity">
        <summary>{{ t.identity }}</summary>
        @let identity = form.controls.identity.controls;
        <div class="columns">
          <tw-field [label]="t.issuer" [placeholder]="issuer.value() ?? ''" [control]="identity.issuer" />
          <tw-field [label]="t.subject" [hint]="t.subjectHint" [control]="identity.subject" />
        </div>
      </details>
    </tw-form-dialog>
  `,
})
export class UserDialog {
  readonly data = inject<{ user?: User }>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly optionsOf = optionsOf;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    username: control(this.data.user?.username ?? '', required),
    email: control(this.data.user?.email ?? ''),
    role: control(this.data.user?.role ?? 'member'),
    password: control('', Validators.minLength(MIN_PASSWORD_LENGTH)),
    identity: new FormGroup({
      issuer: control(this.data.user?.identity?.issuer ?? ''),
      subject: control(this.data.user?.identity?.subject ?? ''),
    }),
    grant: grantForm(this.data.user?.grant),
    limits: limitsForm(this.data.user?.limits),
  });
  /** For an identity that is given none. */
  protected readonly issuer = load(async (signal) => (await getSettings({ signal }))['sso.issuer']);
  protected readonly role = controlState(() => this.form.controls.role).value;

  protected save(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      if (await (this.data.user ? this.update(this.data.user) : this.create())) this.dialog.close();
    });
  }

  private fields() {
    const { username, email, role, password, identity } = this.form.getRawValue();
    const [issuer, subject] = [identity.issuer.trim() || (this.issuer.value() ?? ''), identity.subject.trim()];
    return {
      username: username.trim(),
      email: email.trim() || null,
      role,
      password: password || undefined,
      identity: subject ? { issuer, subject } : null,
      grant: grantOf(this.form.controls.grant),
    };
  }

  private async create(): Promise<User | false> {
    const body = { ...this.fields(), limits: limitsOf(this.form.controls.limits) };
    return (await this.confirmation.review({ kind: 'user', action: 'create', body })) && createUser({ body });
  }

  private async update({ id: ref, etag, role }: User): Promise<User | false> {
    const body = { ...this.fields(), limits: this.form.controls.limits.getRawValue() };
    const notes =
      role === body.role
        ? []
        : [texts.roleChange(texts.roles[role], texts.roles[body.role]), texts.roleHints[body.role]];
    const isAgreed = await this.confirmation.review({ kind: 'user', action: 'update', ref, body }, notes);
    return isAgreed && updateUser({ path: { ref }, headers: { 'If-Match': etag }, body });
  }
}
