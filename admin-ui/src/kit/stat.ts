import { Component, input } from '@angular/core';

/** One figure, with what it is above it and its content below. */
@Component({
  selector: 'tw-stat',
  template: `
    <span class="muted small">{{ label() }}</span>
    <strong>{{ value() }}</strong>
    <span class="muted small"><ng-content /></span>
  `,
  host: { role: 'group', '[attr.aria-label]': 'label()' },
  styles: `
    :host {
      display: grid;
      align-content: start;
      gap: 2px;
    }
    strong {
      font-size: 1.5rem;
      font-variant-numeric: tabular-nums;
      letter-spacing: -0.02em;
    }
  `,
})
export class Stat {
  readonly label = input.required<string>();
  readonly value = input.required<string>();
}
