import { Component, input } from '@angular/core';
import { estimateGroup, type Group } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { LoadState } from '../../kit/load-state';
import { Stat } from '../../kit/stat';
import { texts } from './groups.texts';

/** How many tools and tokens a group comes to, saved or not. */
@Component({
  selector: 'tw-group-size',
  imports: [LoadState, Stat],
  template: `
    <h2>{{ t.size }}</h2>
    <tw-load-state [of]="estimate" />
    @if (estimate.value(); as size) {
      <div class="columns" aria-live="polite">
        <tw-stat [label]="t.reached" [value]="format.count(size.tools)" />
        <tw-stat [label]="t.listed" [value]="format.count(size.listedTools)" />
      </div>
      <tw-stat [label]="t.tokens" [value]="format.count(size.tokens)">
        {{ mode() === 'all' ? t.estimate : t.insteadOf(format.count(size.tokensIfAllListed)) }}
      </tw-stat>
    }
  `,
  host: { class: 'card stack' },
  styles: '.columns { --column: 120px }',
})
export class GroupSize {
  readonly mode = input.required<Group['mode']>();
  readonly members = input.required<Group['members']>();
  readonly rules = input.required<Group['rules']>();
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly estimate = load(
    (signal) => estimateGroup({ body: { mode: this.mode(), members: this.members(), rules: this.rules() }, signal }),
    'change',
    'server',
  );
}
