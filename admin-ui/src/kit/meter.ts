import { Component, input } from '@angular/core';

/** A share as a bar. It is for the eye only: the figure must stand beside it. */
@Component({
  selector: 'tw-meter',
  template: '<i [style.width.%]="100 * share()"></i>',
  host: { 'aria-hidden': 'true' },
  styles: `
    :host,
    i {
      display: block;
      height: 6px;
      max-width: 100%;
      border-radius: 3px;
      background: var(--line);
    }
    i {
      width: 0;
      background: var(--accent);
      transition: width 0.2s;
    }
  `,
})
export class Meter {
  readonly share = input.required<number>();
}
