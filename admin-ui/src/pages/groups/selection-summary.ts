import { Component, computed, input } from '@angular/core';
import { Badge } from '../../kit/badge';
import { texts } from './groups.texts';
import { isPattern, type Selection } from './members';

/** Which tools a member or a rule takes, in a few words. */
@Component({
  selector: 'tw-selection-summary',
  imports: [Badge],
  template: `
    @for (label of taken(); track $index) {
      <tw-badge>{{ label }}</tw-badge>
    }
    @if (selection().exceptTools.length) {
      @let except = t.exceptThese(selection().exceptTools.join(', '));
      <tw-badge tone="warn" [title]="except">{{ except }}</tw-badge>
    }
    @if (selection().readOnly) {
      <tw-badge tone="good">{{ t.onlyReadOnly }}</tw-badge>
    }
  `,
  styles: ':host { display: contents }',
})
export class SelectionSummary {
  readonly selection = input.required<Selection>();
  protected readonly t = texts;

  protected readonly taken = computed(() => {
    const { tools } = this.selection();
    if (tools === 'all') return [texts.allTools];
    const patterns = tools.filter(isPattern);
    const named = tools.length - patterns.length;
    return named === 0 && patterns.length > 0 ? patterns : [texts.toolCount(named), ...patterns];
  });
}
