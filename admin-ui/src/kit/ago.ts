import { Component, computed, input } from '@angular/core';
import { now } from '../core/clock';
import { format } from '../core/format';
import { words } from '../core/texts';

/** A moment as its distance from now, with the moment itself as a tooltip. */
@Component({
  selector: 'tw-ago',
  template: `
    @if (at(); as at) {
      <time [attr.datetime]="at" [title]="format.moment(at)">{{ distance() }}</time>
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
  protected readonly distance = computed(() => format.relative(this.at() ?? 0, now()));
}
