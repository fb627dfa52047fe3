import { Component, computed, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import type { CatalogEntry } from '../../api';
import { Badge } from '../../kit/badge';
import { trialLink } from '../../kit/trial-link';
import { texts } from './tools.texts';

/** The server's own claims about a tool, unless an admin has said whether it is read-only. */
export function hintsOf({ definition, readOnly }: CatalogEntry): { isReadOnly: boolean; isDestructive: boolean } {
  const { destructiveHint } = (definition['annotations'] ?? {}) as Record<string, unknown>;
  return { isReadOnly: readOnly, isDestructive: destructiveHint === true && !readOnly };
}

@Component({
  selector: 'tw-entry-name',
  imports: [Badge, RouterLink],
  template: `
    @if (isLink()) {
      <a class="mono strong" [routerLink]="trial().link" [queryParams]="trial().queryParams">{{ entry().name }}</a>
    } @else {
      <h2>{{ entry().name }}</h2>
    }
    @if (hints().isReadOnly) {
      <tw-badge tone="good">{{ t.readOnly }}</tw-badge>
    }
    @if (hints().isDestructive) {
      <tw-badge tone="warn">{{ t.destructive }}</tw-badge>
    }
  `,
  host: { class: 'row' },
  styles: ':host { gap: 2px 8px; overflow-wrap: anywhere }',
})
export class EntryName {
  readonly entry = input.required<CatalogEntry>();
  readonly isLink = input(true);
  protected readonly t = texts;
  protected readonly trial = computed(() => trialLink(this.entry()));
  protected readonly hints = computed(() => hintsOf(this.entry()));
}
