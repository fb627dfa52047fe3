import { afterNextRender, booleanAttribute, Component, effect, ElementRef, inject, input } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { Session } from '../../core/session';
import { defineTexts } from '../../core/texts';
import { Titles } from '../../core/titles';
import { Callout } from '../../kit/callout';
import { FailureNote } from '../../kit/failure-note';
import { control, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Submission } from '../../kit/forms/submission';
import { Preferences } from '../../kit/preferences';

const texts = defineTexts(
  {
    heading: 'Sign in to Toolway',
    signIn: 'Sign in',
    username: 'Username',
    password: 'Password',
    ended: 'Your sign-in has ended. Sign in again to go on where you were.',
    lost: 'No password?',
    help: 'The first start printed the one for “admin”. An admin can set a new one, and so can this command on the hub’s machine:',
  },
  {
    heading: '登录 Toolway',
    signIn: '登录',
    username: '用户名',
    password: '密码',
    ended: '登录已失效。重新登录后将回到原来的页面。',
    lost: '没有密码？',
    help: '首次启动时已打印“admin”的密码。管理员可以设置新密码，也可以在网关所在的机器上运行：',
  },
);

@Component({
  selector: 'tw-sign-in-page',
  imports: [Callout, FailureNote, Field, MatButton, Preferences],
  template: `
    <main class="centered stack">
      <img src="logo.svg" alt="" width="44" height="44" />
      <h1>{{ t.heading }}</h1>
      <form class="card stack" novalidate (submit)="$event.preventDefault(); signIn()">
        @if (ended()) {
          <tw-callout>{{ t.ended }}</tw-callout>
        }
        <tw-field autocomplete="username" [label]="t.username" [control]="form.controls.username" />
        <tw-field
          type="password"
          autocomplete="current-password"
          [label]="t.password"
          [control]="form.controls.password"
        />
        <tw-failure [failure]="submission.failure()" />
        <button matButton="filled" type="submit" disabledInteractive [disabled]="submission.isBusy()">
          {{ t.signIn }}
        </button>
        <details class="small">
          <summary>{{ t.lost }}</summary>
          <p class="muted">{{ t.help }}</p>
          <code>toolway users reset-password</code>
        </details>
      </form>
      <tw-preferences />
    </main>
  `,
  styles: 'form { width: 100%; max-width: 380px; margin-top: 8px; padding: 24px }',
})
export default class SignInPage {
  readonly returnTo = input<string>();
  readonly ended = input(false, { transform: booleanAttribute });
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ username: control('', required), password: control('', required) });

  constructor() {
    const titles = inject(Titles);
    effect(() => titles.page.set(texts.signIn));
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterNextRender(() => host.querySelector('input')?.focus());
  }

  protected signIn(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const { username, password } = this.form.getRawValue();
      await this.session.signIn({ username: username.trim(), password });
      await this.router.navigateByUrl(this.returnTo() ?? '/', { replaceUrl: true });
    });
  }
}
