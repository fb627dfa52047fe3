import { Component, input, signal } from '@angular/core';
import { Callout } from '../../../kit/callout';
import { texts } from './detail.texts';

const FEW = 5;

/** What was left out of a server's lists. A large API description may bring hundreds. */
@Component({
  selector: 'tw-problem-list',
  imports: [Callout],
  template: `
    <tw-callout tone="warn">
      <strong>{{ t.problemCount(problems().length) }}</strong>
      @for (problem of isWhole() ? problems() : problems().slice(0, few); track $index) {
        <p lang="en">{{ problem }}</p>
      }
      @if (problems().length > few) {
        <button type="button" class="link strong" [attr.aria-expanded]="isWhole()" (click)="isWhole.set(!isWhole())">
          {{ isWhole() ? t.showFewer : t.showAll }}
        </button>
      }
    </tw-callout>
  `,
})
export class ProblemList {
  readonly problems = input.required<string[]>();
  protected readonly t = texts;
  protected readonly few = FEW;
  protected readonly isWhole = signal(false);
}
