import { LiveAnnouncer } from '@angular/cdk/a11y';
import { Clipboard } from '@angular/cdk/clipboard';
import { Component, inject, input, signal } from '@angular/core';
import { MatIconButton } from '@angular/material/button';
import { words } from '../core/texts';
import { Icon } from './icon';

const CONFIRM_MS = 1500;

@Component({
  selector: 'tw-copy',
  imports: [Icon, MatIconButton],
  template: `
    <button matIconButton type="button" [title]="t.copy" [attr.aria-label]="t.copy + ': ' + label()" (click)="copy()">
      <tw-icon [name]="isCopied() ? 'check' : 'copy'" />
    </button>
  `,
  styles: ':host { display: inline-flex; flex: none; vertical-align: middle }',
})
export class CopyButton {
  readonly text = input.required<string>();
  readonly label = input.required<string>();
  private readonly clipboard = inject(Clipboard);
  private readonly announcer = inject(LiveAnnouncer);
  protected readonly t = words;
  protected readonly isCopied = signal(false);

  protected copy(): void {
    if (!this.clipboard.copy(this.text())) return;
    this.isCopied.set(true);
    void this.announcer.announce(words.copied);
    setTimeout(() => this.isCopied.set(false), CONFIRM_MS);
  }
}
