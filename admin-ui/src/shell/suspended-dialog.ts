import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MatDialogModule } from '@angular/material/dialog';
import { Live } from '../core/live';
import { load } from '../core/load';
import { Session } from '../core/session';
import { signIn } from '../core/stored-sign-in';
import { texts } from './shell.texts';

/** The sign-in takes another tab, since single sign-on leaves the page, and a draft may hold secrets not to be stored. */
@Component({
  selector: 'tw-suspended-dialog',
  imports: [MatButton, MatDialogModule],
  template: `
    <h2 mat-dialog-title>{{ t.ended }}</h2>
    <mat-dialog-content>{{ t.draftKept(username) }}</mat-dialog-content>
    <mat-dialog-actions>
      <button matButton="outlined" type="button" (click)="session.leave()">{{ t.dropDraft }}</button>
      <a matButton="filled" href="sign-in" target="_blank" cdkFocusInitial>{{ t.signInElsewhere }}</a>
    </mat-dialog-actions>
  `,
})
export class SuspendedDialog {
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly username = this.session.account()?.username ?? '';

  constructor() {
    const live = inject(Live);
    load(() => (signIn() ? this.session.readAccount().then(() => live.changed()) : undefined), 'tick');
  }
}
