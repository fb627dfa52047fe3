import { Component, input } from '@angular/core';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

@Component({
  selector: 'tw-badge',
  template: '<ng-content />',
  host: { '[attr.data-tone]': 'tone()' },
  styles: `
    :host {
      display: inline-block;
      max-width: min(100%, 260px);
      padding: 2px 8px;
      overflow: hidden;
      border-radius: 6px;
      background: var(--tone-soft);
      color: var(--tone);
      font: 550 0.75rem/1.125rem var(--sans);
      letter-spacing: 0;
      text-overflow: ellipsis;
      vertical-align: middle;
      white-space: nowrap;
    }
    :host(.dot) {
      max-width: none;
    }
    :host(.dot)::before {
      display: inline-block;
      width: 6px;
      height: 6px;
      margin: 0 6px 1px 0;
      border-radius: 50%;
      background: currentColor;
      content: '';
    }
  `,
})
export class Badge {
  readonly tone = input<Tone>('neutral');
}
