import { Component, computed, input } from '@angular/core';
import type { FailureCode } from '../core/failure';
import type { Loaded } from '../core/load';
import { words } from '../core/texts';
import { FailureNote } from './failure-note';

export type Loadable = Pick<Loaded<unknown>, 'failure' | 'isLoading' | 'reload'> & { value: () => unknown };

/** Stands in for what has not arrived: an outline while it loads, and the cause if it failed. */
@Component({
  selector: 'tw-load-state',
  imports: [FailureNote],
  template: `
    @if (of().failure(); as failure) {
      <tw-failure [failure]="failure" [reveal]="false">
        @if (!lasting.includes(failure.code)) {
          <button type="button" class="link strong" (click)="of().reload()">{{ t.retry }}</button>
        }
      </tw-failure>
    } @else if (isAwaited()) {
      <div class="stack" role="progressbar" [attr.aria-label]="t.loading"><i></i><i></i><i></i></div>
    }
  `,
  host: { '[hidden]': '!of().failure() && !isAwaited()' },
  styles: `
    :host {
      display: block;
    }
    :host-context(.flush) {
      padding: 20px;
    }
    i {
      height: 18px;
      border-radius: 6px;
      background: var(--line);
      animation: pulse 0.9s ease-in-out infinite alternate;
    }
    i:first-child {
      width: 40%;
    }
    i:last-child {
      width: 70%;
    }
    @keyframes pulse {
      from {
        opacity: 0.3;
      }
    }
  `,
})
export class LoadState {
  readonly of = input.required<Loadable>();
  protected readonly t = words;
  /** Asking again would get the same answer. */
  protected readonly lasting: FailureCode[] = ['invalid_value', 'not_found', 'forbidden'];
  protected readonly isAwaited = computed(() => this.of().isLoading() && this.of().value() === undefined);
}
