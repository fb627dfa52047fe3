import { afterRenderEffect, booleanAttribute, Component, ElementRef, inject, input } from '@angular/core';
import { FormGroup } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { getSignInMethods, login } from '../../api';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { beginSso } from '../../core/sso';
import { Callout } from '../../kit/callout';
import { FailureNote } from '../../kit/failure-note';
import { control, required } from '../../kit/forms/controls';
import { Field } from '../../kit/forms/field';
import { Submission } from '../../kit/forms/submission';
import { LoadState } from '../../kit/load-state';
import { LonePage } from '../../kit/lone-page';
import { texts } from './sign-in.texts';

@Component({
  selector: 'tw-sign-in-page',
  imports: [Callout, FailureNote, Field, LoadState, LonePage, MatButton],
  template: `
    <tw-lone-page [heading]="t.heading" [shortHeading]="t.signIn">
      @if (ended()) {
        <tw-callout>{{ t.ended }}</tw-callout>
      }
      <tw-load-state [of]="methods" />
      @if (methods.value(); as offered) {
        @if (offered.sso; as sso) {
          <button matButton="filled" type="button" disabledInteractive [disabled]="leaving.isBusy()" (click)="leave()">
            {{ t.signInWith(sso.name) }}
          </button>
          <tw-failure [failure]="leaving.failure()" />
        }
        @if (offered.passwords) {
          @if (offered.sso) {
            <p class="or muted small">{{ t.or }}</p>
          }
          <form class="stack" novalidate (submit)="$event.preventDefault(); signIn()">
            <tw-field autocomplete="username" [label]="t.username" [control]="form.controls.username" />
            <tw-field
              type="password"
              autocomplete="current-password"
              [label]="t.password"
              [control]="form.controls.password"
            />
            <tw-failure [failure]="submission.failure()" />
            <button
              type="submit"
              disabledInteractive
              [matButton]="offered.sso ? 'outlined' : 'filled'"
              [disabled]="submission.isBusy()"
            >
              {{ t.signIn }}
            </button>
          </form>
        }
        <details class="small">
          <summary>{{ offered.passwords ? t.lost : t.lockedOut }}</summary>
          <p class="muted">{{ offered.passwords ? t.help : t.lockedOutHelp }}</p>
          <code>toolway {{ offered.passwords ? 'users reset-password' : 'settings set signIn.passwords true' }}</code>
        </details>
      }
    </tw-lone-page>
  `,
  styles: `
    button {
      height: auto;
      min-height: 36px;
      overflow-wrap: anywhere;
    }
    .or {
      display: flex;
      align-items: center;
      gap: 12px;
    }
    .or::before,
    .or::after {
      flex: 1;
      border-top: 1px solid var(--line);
      content: '';
    }
  `,
})
export default class SignInPage {
  readonly returnTo = input<string>();
  readonly ended = input(false, { transform: booleanAttribute });
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  protected readonly t = texts;
  protected readonly methods = load((signal) => getSignInMethods({ signal }));
  protected readonly leaving = new Submission();
  protected readonly submission = new Submission();
  protected readonly form = new FormGroup({ username: control('', required), password: control('', required) });

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterRenderEffect(() => {
      if (this.methods.value()) host.querySelector<HTMLElement>('input, button')?.focus();
    });
  }

  protected leave(): Promise<void> {
    return this.leaving.run(() => beginSso({ isLink: false, returnTo: this.returnTo() }));
  }

  protected signIn(): Promise<void> {
    return this.submission.submit(this.form, async () => {
      const { username, password } = this.form.getRawValue();
      await this.session.enter(await login({ body: { username: username.trim(), password } }));
      await this.router.navigateByUrl(this.returnTo() ?? '/', { replaceUrl: true });
    });
  }
}
