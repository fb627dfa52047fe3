import { Component, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import type { Account } from '../../api';
import { beginSso } from '../../core/sso';
import { defineTexts } from '../../core/texts';
import { Badge } from '../../kit/badge';
import { FailureNote } from '../../kit/failure-note';
import { Submission } from '../../kit/forms/submission';

const texts = defineTexts(
  {
    heading: 'Single sign-on',
    linked: 'Linked',
    issuer: 'Issuer',
    subject: 'Subject',
    effect: 'Link your company account to sign in with it. Its groups may then change your role and your teams.',
    link: 'Link my identity',
    relink: 'Link another identity',
  },
  {
    heading: '单点登录',
    linked: '已关联',
    issuer: '颁发者',
    subject: '主体标识',
    effect: '关联企业账户后即可用它登录。此后，你的角色和团队可能随其用户组而改变。',
    link: '关联我的身份',
    relink: '改为关联其他身份',
  },
);

@Component({
  selector: 'tw-identity-card',
  imports: [Badge, FailureNote, MatButton],
  template: `
    <div class="row">
      <h2>{{ t.heading }}</h2>
      @if (identity()) {
        <tw-badge class="dot" tone="good">{{ t.linked }}</tw-badge>
      }
    </div>
    @if (identity(); as identity) {
      <dl class="facts">
        <dt>{{ t.issuer }}</dt>
        <dd>{{ identity.issuer }}</dd>
        <dt>{{ t.subject }}</dt>
        <dd>{{ identity.subject }}</dd>
      </dl>
    } @else {
      <p class="muted">{{ t.effect }}</p>
    }
    <tw-failure [failure]="submission.failure()" />
    <div>
      <button matButton="outlined" type="button" disabledInteractive [disabled]="submission.isBusy()" (click)="link()">
        {{ identity() ? t.relink : t.link }}
      </button>
    </div>
  `,
  host: { class: 'card stack' },
})
export class IdentityCard {
  readonly identity = input.required<Account['identity']>();
  protected readonly t = texts;
  protected readonly submission = new Submission();

  protected link(): Promise<void> {
    return this.submission.run(() => beginSso({ isLink: true, returnTo: '/account' }));
  }
}
