import { Component, DestroyRef, effect, inject, untracked, viewChild, type ElementRef } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { MatIconButton } from '@angular/material/button';
import { MatDialog } from '@angular/material/dialog';
import { NavigationEnd, NavigationSkipped, Router, RouterOutlet } from '@angular/router';
import { filter } from 'rxjs';
import { Live } from '../core/live';
import { load } from '../core/load';
import { Session } from '../core/session';
import { Callout } from '../kit/callout';
import { Icon } from '../kit/icon';
import { keepFocus } from './keep-focus';
import { texts } from './shell.texts';
import { Sidebar } from './sidebar';
import { SuspendedDialog } from './suspended-dialog';

/** It hides the page from whoever comes to the screen meanwhile. */
const COVER = { width: '480px', backdropClass: 'cover', disableClose: true, closeOnNavigation: false };

/** The frame around each page of someone who is signed in. */
@Component({
  selector: 'tw-shell',
  imports: [Callout, Icon, MatIconButton, RouterOutlet, Sidebar],
  template: `
    <button type="button" class="link skip" (click)="content.focus()">{{ t.skip }}</button>
    <header class="bar row">
      <button matIconButton type="button" aria-haspopup="dialog" [attr.aria-label]="t.openMenu" (click)="openMenu()">
        <tw-icon name="menu" />
      </button>
      <img src="logo.svg" alt="" width="24" height="24" /><strong>Toolway</strong>
    </header>
    <aside><tw-sidebar /></aside>
    <main #content tabindex="-1">
      @if (live.isLost()) {
        <tw-callout tone="warn" role="status">{{ t.lost }}</tw-callout>
      }
      <router-outlet (activate)="entered()" />
    </main>
  `,
  styleUrl: 'shell.scss',
})
export class Shell {
  private readonly dialogs = inject(MatDialog);
  private readonly content = viewChild<ElementRef<HTMLElement>>('content');
  private isFirstPage = true;
  protected readonly t = texts;
  protected readonly live = inject(Live);

  constructor() {
    keepFocus();
    const session = inject(Session);
    // A change of role takes effect at once.
    load(() => session.readAccount(), 'change');
    effect((onCleanup) => {
      if (!session.isSuspended()) return;
      const cover = untracked(() => this.dialogs.open(SuspendedDialog, COVER));
      onCleanup(() => cover.close());
    });
    inject(Router)
      .events.pipe(
        filter((event) => event instanceof NavigationEnd || event instanceof NavigationSkipped),
        takeUntilDestroyed(),
      )
      .subscribe(() => this.dialogs.getDialogById('menu')?.close());
    inject(DestroyRef).onDestroy(() => this.dialogs.closeAll());
  }

  protected openMenu(): void {
    const place = {
      position: { left: '0' },
      width: '280px',
      height: '100dvh',
      maxHeight: 'none',
      panelClass: 'drawer',
    };
    this.dialogs.open(Sidebar, { ...place, id: 'menu', ariaLabel: texts.navigation });
  }

  /** As after a real page load, the reader starts at the top. */
  protected entered(): void {
    if (!this.isFirstPage) {
      scrollTo(0, 0);
      this.content()?.nativeElement.focus({ preventScroll: true });
    }
    this.isFirstPage = false;
  }
}
