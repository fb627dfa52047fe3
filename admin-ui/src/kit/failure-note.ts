import { Component, effect, ElementRef, inject, input } from '@angular/core';
import type { Failure, FailureCode } from '../core/failure';
import { failureTexts } from '../core/failure.texts';
import { Callout } from './callout';

/** For these, the hub's words add nothing to ours. */
const SAID_IN_FULL: readonly FailureCode[] = ['sign_in_refused', 'precondition_failed', 'token_refused', 'last_admin'];

export const detailOf = ({ code, message }: Failure): string => (SAID_IN_FULL.includes(code) ? '' : message);

/** A failure in the reader's language, with the hub's particulars below it. */
@Component({
  selector: 'tw-failure',
  imports: [Callout],
  template: `
    @if (failure(); as failure) {
      <tw-callout tone="bad" role="alert">
        <strong>{{ t[failure.code] }}</strong>
        @if (detailOf(failure); as detail) {
          <p lang="en">{{ detail }}</p>
        }
        <ng-content />
      </tw-callout>
    }
  `,
  host: { '[hidden]': '!failure()' },
  styles: ':host { display: block }',
})
export class FailureNote {
  readonly failure = input.required<Failure | undefined>();
  /** For a form, whose button may be far from here. */
  readonly reveal = input(true);
  protected readonly t = failureTexts;
  protected readonly detailOf = detailOf;

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    effect(() => {
      if (!this.reveal() || this.failure()?.fields.length !== 0) return;
      requestAnimationFrame(() => host.scrollIntoView({ block: 'nearest' }));
    });
  }
}
