import { afterEveryRender, DestroyRef, inject } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { MatDialog } from '@angular/material/dialog';

/**
 * When what has the focus leaves the page, as the menu of a deleted row does, the focus goes to the nearest thing
 * that held it. Needs an injection context.
 */
export function keepFocus(): void {
  let latest: Element | undefined;
  /** What had the focus last in the page itself, and its ancestors. */
  let place: HTMLElement[] = [];

  function note(event: FocusEvent): void {
    latest = event.target as Element;
    if (latest.closest('main')) place = event.composedPath().filter((one) => one instanceof HTMLElement);
  }

  function restore(): void {
    if (document.activeElement !== document.body || latest?.isConnected !== false) return;
    const nearest = place.find(({ isConnected }) => isConnected);
    if (nearest?.tabIndex === -1) nearest.setAttribute('tabindex', '-1');
    nearest?.focus({ preventScroll: true });
  }

  document.addEventListener('focusin', note);
  inject(DestroyRef).onDestroy(() => document.removeEventListener('focusin', note));
  afterEveryRender(restore);
  inject(MatDialog)
    .afterAllClosed.pipe(takeUntilDestroyed())
    .subscribe(() => setTimeout(restore));
}
