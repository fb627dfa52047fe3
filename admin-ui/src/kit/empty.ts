import { Component, input } from '@angular/core';
import { Icon, type IconName } from './icon';

/** Says that there is nothing, why, and with its content what to do about it. */
@Component({
  selector: 'tw-empty',
  imports: [Icon],
  template: `
    <span class="mark"><tw-icon [name]="icon()" /></span>
    <strong>{{ heading() }}</strong>
    @if (hint()) {
      <p class="muted">{{ hint() }}</p>
    }
    <div class="row"><ng-content /></div>
  `,
  styles: `
    :host {
      display: flex;
      flex-direction: column;
      align-items: center;
      gap: 4px;
      padding: 40px 20px;
      text-align: center;
    }
    .mark {
      --icon-size: 22px;
      display: flex;
      margin-bottom: 8px;
      padding: 11px;
      border-radius: 12px;
      background: var(--sunken);
      color: var(--muted);
    }
    p {
      max-width: 420px;
    }
    .row:not(:empty) {
      justify-content: center;
      margin-top: 12px;
    }
  `,
})
export class Empty {
  readonly icon = input.required<IconName>();
  readonly heading = input.required<string>();
  readonly hint = input('');
}
