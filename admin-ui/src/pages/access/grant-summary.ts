import { Component, computed, input } from '@angular/core';
import type { Key } from '../../api';
import { Badge } from '../../kit/badge';
import { Badges } from '../../kit/badges';
import type { Grant } from '../../kit/forms/grant-form';
import { accessTexts } from './access.texts';

@Component({
  selector: 'tw-grant-summary',
  imports: [Badge, Badges],
  template: `
    @if (grant().all) {
      <tw-badge tone="accent">{{ isOwned() ? t.asOwner : t.everything }}</tw-badge>
    } @else if (names().length) {
      <tw-badges [labels]="names()" />
    } @else {
      <span class="muted">{{ t.nothing }}</span>
    }
    @if (limits().callsPerMinute; as count) {
      <p class="muted small">{{ t.perMinute(count) }}</p>
    }
    @if (limits().callsPerDay; as count) {
      <p class="muted small">{{ t.perDay(count) }}</p>
    }
  `,
})
export class GrantSummary {
  readonly grant = input.required<Grant>();
  /** Of a key, which reaches no more than its owner. */
  readonly isOwned = input(false);
  readonly limits = input<Key['limits']>({});
  protected readonly t = accessTexts;
  protected readonly names = computed(() => [...this.grant().groups, ...this.grant().servers]);
}
