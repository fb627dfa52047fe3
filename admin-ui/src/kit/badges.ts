import { Component, computed, input } from '@angular/core';
import { Badge } from './badge';

const SHOWN = 4;

export const tagLabels = (tags: Record<string, string>): string[] =>
  Object.entries(tags).map(([name, value]) => (value ? `${name}=${value}` : name));

/** The first few of some names, and a count of the rest. */
@Component({
  selector: 'tw-badges',
  imports: [Badge],
  template: `
    @for (label of labels().slice(0, shown); track $index) {
      <tw-badge>{{ label }}</tw-badge>
    } @empty {
      <span class="muted">–</span>
    }
    @if (rest().length) {
      <tw-badge [title]="rest().join(', ')">+{{ rest().length }}</tw-badge>
    }
  `,
  styles: ':host { display: flex; flex-wrap: wrap; gap: 4px }',
})
export class Badges {
  readonly labels = input.required<readonly string[]>();
  protected readonly shown = SHOWN;
  protected readonly rest = computed(() => this.labels().slice(SHOWN));
}
