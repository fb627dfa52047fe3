import { afterNextRender, Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router, RouterLink } from '@angular/router';
import { finishSso } from '../../api';
import { Session } from '../../core/session';
import { beginSso, ssoAttempt } from '../../core/sso';
import { Callout } from '../../kit/callout';
import { FailureNote } from '../../kit/failure-note';
import { Submission } from '../../kit/forms/submission';
import { LonePage } from '../../kit/lone-page';
import { texts } from './sign-in.texts';

/** Where the identity provider sends the browser back to. */
@Component({
  selector: 'tw-sso-callback-page',
  imports: [Callout, FailureNote, LonePage, MatButton, RouterLink],
  template: `
    <tw-lone-page [heading]="t.sso">
      @if (submission.failure() || !answer) {
        @if (submission.failure(); as failure) {
          <tw-failure [failure]="failure" />
        } @else {
          <tw-callout tone="warn" role="alert">{{ t.noAttempt }}</tw-callout>
        }
        <button matButton="filled" type="button" (click)="retry()">{{ t.retry }}</button>
        @if (purpose.isLink) {
          <a matButton routerLink="/account">{{ t.toAccount }}</a>
        } @else {
          <a matButton routerLink="/sign-in" [queryParams]="{ returnTo: purpose.returnTo }">{{ t.otherWay }}</a>
        }
      } @else {
        <p class="muted" role="status">{{ t.finishing }}</p>
      }
    </tw-lone-page>
  `,
})
export default class SsoCallbackPage {
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  private readonly begun = ssoAttempt.read();
  protected readonly t = texts;
  protected readonly submission = new Submission();
  protected readonly purpose = this.begun ?? { isLink: false, returnTo: undefined };
  protected readonly answer =
    this.begun && location.search ? { attempt: this.begun.attempt, query: location.search } : undefined;

  constructor() {
    afterNextRender(() => void this.submission.run(() => this.finish()));
  }

  protected retry(): Promise<void> {
    return this.submission.run(() => beginSso(this.purpose));
  }

  private async finish(): Promise<void> {
    // The code must not stay in the history, nor be sent again by a reload.
    await this.router.navigate([], { replaceUrl: true });
    if (!this.answer) return;
    await this.session.enter(await finishSso({ body: this.answer }));
    ssoAttempt.clear();
    await this.router.navigateByUrl(this.purpose.returnTo ?? '/', { replaceUrl: true });
  }
}
