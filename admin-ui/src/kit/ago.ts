import { Component, computed, input, signal } from '@angular/core';
import { format } from '../core/format';
import { words } from '../core/texts';

const TICK_MS = 5000;
const tick = signal(0);
setInterval(() => tick.update((count) => count + 1), TICK_MS);

/** A moment as its distance from now, with the moment itself as a tooltip. */
@Component({
  selector: 'tw-ago',
  template: `
    @if (at(); as at) {
      <time [attr.datetime]="at" [title]="format.moment(at)">{{ format.relative(at, now()) }}</time>
    } @else {
      <span class="muted">{{ otherwise() ?? t.never }}</span>
    }
  `,
  host: { class: 'nowrap' },
})
export class Ago {
  readonly at = input.required<string | null>();
  readonly otherwise = input<string>();
  protected readonly t = words;
  protected readonly format = format;
  protected readonly now = computed(() => {
    tick();
    this.at();
    return Date.now();
  });
}
