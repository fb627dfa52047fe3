import { Component, input } from '@angular/core';
import { Badge } from '../../kit/badge';
import { tagLabels } from '../../kit/badges';
import { texts } from './groups.texts';
import type { Member } from './members';
import { SelectionSummary } from './selection-summary';

@Component({
  selector: 'tw-member-summary',
  imports: [Badge, SelectionSummary],
  template: `
    @let one = member();
    <tw-selection-summary [selection]="one" />
    @if (one.pinnedTools.length) {
      <tw-badge tone="accent">{{ t.pinnedCount(one.pinnedTools.length) }}</tw-badge>
    }
    @if (one.alias) {
      <tw-badge>{{ t.alias }}: {{ one.alias }}</tw-badge>
    }
    @for (tag of tagLabels(one.tags); track tag) {
      <tw-badge>{{ tag }}</tw-badge>
    }
  `,
  styles: ':host { display: contents }',
})
export class MemberSummary {
  readonly member = input.required<Member>();
  protected readonly t = texts;
  protected readonly tagLabels = tagLabels;
}
