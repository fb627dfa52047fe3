import { Component, inject } from '@angular/core';
import { FormGroup, Validators, type ValidatorFn } from '@angular/forms';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { MatButton } from '@angular/material/button';
import { changePassword, getSignInMethods } from '../../api';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { storeSignIn } from '../../core/stored-sign-in';
import { defineTexts } from '../../core/texts';
import { FailureNote } from '../../kit/failure-note';
import { control, MIN_PASSWORD_LENGTH, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Submission } from '../../kit/forms/submission';
import { LoadState } from '../../kit/load-state';
import { Notices } from '../../kit/notices';
import { PageHeader } from '../../kit/page-header';
import { IdentityCard } from './identity-card';

const texts = defineTexts(
  {
    heading: 'Your account',
    username: 'Username',
    change: 'Change the password',
    effect: 'This signs you out everywhere else. Your keys and API tokens keep working.',
    current: 'Current password',
    next: 'New password',
    again: 'New password again',
    changed: 'The password has been changed.',
  },
  {
    heading: '你的账户',
    username: '用户名',
    change: '修改密码',
    effect: '修改后，你在其他地方的登录都会失效。密钥和 API 令牌不受影响。',
    current: '当前密码',
    next: '新密码',
    again: '再次输入新密码',
    changed: '密码已修改。',
  },
);

const sameAsNew: ValidatorFn = ({ value, parent }) =>
  value === parent?.get('newPassword')?.value ? null : { mismatch: true };

@Component({
  selector: 'tw-account-page',
  imports: [FailureNote, Field, IdentityCard, LoadState, MatButton, PageHeader],
  template: `
    <tw-page-header [heading]="t.heading" />
    @if (session.account(); as account) {
      <dl class="card facts">
        <dt>{{ t.username }}</dt>
        <dd>{{ account.username }}</dd>
        <dt>{{ t.role }}</dt>
        <dd>
          {{ t.roles[account.role] }}
          <p class="muted small">{{ t.roleHints[account.role] }}</p>
        </dd>
      </dl>
      @if (methods.value()?.sso) {
        <tw-identity-card [identity]="account.identity" />
      }
    }
    <tw-load-state [of]="methods" />
    @if (session.account()?.hasPassword && methods.value()?.passwords) {
      <form class="card stack" novalidate (submit)="$event.preventDefault(); change()">
        <header>
          <h2>{{ t.change }}</h2>
          <p class="muted">{{ t.effect }}</p>
        </header>
        <tw-field
          type="password"
          autocomplete="current-password"
          [label]="t.current"
          [control]="form.controls.currentPassword"
        />
        <tw-field type="password" autocomplete="new-password" [label]="t.next" [control]="form.controls.newPassword" />
        <tw-field type="password" autocomplete="new-password" [label]="t.again" [control]="form.controls.again" />
        <tw-failure [failure]="submission.failure()" />
        <div>
          <button matButton="filled" type="submit" disabledInteractive [disabled]="submission.isBusy()">
            {{ t.change }}
          </button>
        </div>
      </form>
    }
  `,
  host: { class: 'stack' },
  styles: ':host { max-width: 560px }',
})
export default class AccountPage {
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly methods = load((signal) => getSignInMethods({ signal }));
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({
    currentPassword: control('', required),
    newPassword: control('', required, Validators.minLength(MIN_PASSWORD_LENGTH)),
    again: control('', sameAsNew),
  });

  constructor() {
    const { newPassword, again } = this.form.controls;
    newPassword.valueChanges.pipe(takeUntilDestroyed()).subscribe(() => again.updateValueAndValidity());
  }

  protected async change(): Promise<void> {
    const { currentPassword, newPassword } = this.form.getRawValue();
    await this.submission.submit(this.form, async () => {
      storeSignIn(await changePassword({ body: { currentPassword, newPassword } }));
      this.form.reset();
      this.notices.done(texts.changed);
    });
  }
}
