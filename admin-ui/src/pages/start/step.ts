import { Component, input } from '@angular/core';
import { words } from '../../core/texts';
import { Icon } from '../../kit/icon';

@Component({
  selector: 'tw-step',
  imports: [Icon],
  template: `
    <div class="row line">
      <span class="mark" [attr.data-tone]="isDone() ? 'good' : 'accent'">
        @if (isDone()) {
          <tw-icon name="check" /><span class="unseen">{{ t.done }}</span>
        } @else {
          {{ number() }}
        }
      </span>
      <h2>{{ heading() }}</h2>
    </div>
    <div class="stack body"><ng-content /></div>
  `,
  host: { class: 'card', role: 'group', '[attr.aria-label]': 'heading()' },
  styles: `
    .line {
      gap: 12px;
    }
    .mark {
      --icon-size: 16px;
      display: grid;
      flex: none;
      place-items: center;
      width: 28px;
      height: 28px;
      border-radius: 50%;
      background: var(--tone-soft);
      color: var(--tone);
      font-weight: 600;
    }
    .body:not(:empty) {
      margin-top: 12px;
    }
    @media (width >= 720px) {
      .body {
        margin-left: 40px;
      }
    }
  `,
})
export class Step {
  readonly number = input.required<number>();
  readonly heading = input.required<string>();
  readonly isDone = input.required<boolean>();
  protected readonly t = words;
}
