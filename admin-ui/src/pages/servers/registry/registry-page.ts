import { Component, computed } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { searchRegistry, type RegistryEntries } from '../../../api';
import { paged } from '../../../core/paged';
import { urlState } from '../../../core/url-state';
import { Badge } from '../../../kit/badge';
import { Badges } from '../../../kit/badges';
import { Callout } from '../../../kit/callout';
import { Empty } from '../../../kit/empty';
import { Icon } from '../../../kit/icon';
import { List } from '../../../kit/list';
import { PageHeader } from '../../../kit/page-header';
import { Search } from '../../../kit/search';
import { Table } from '../../../kit/table';
import { kindLabel, texts } from './registry.texts';

const SHORTEST_SEARCH = 3;

@Component({
  selector: 'tw-registry-page',
  imports: [Badge, Badges, Callout, Empty, Icon, List, MatButton, PageHeader, RouterLink, Search, Table],
  template: `
    <tw-page-header [heading]="t.registry" [lead]="t.lead" [back]="{ link: '/servers', label: t.servers }">
      <a matButton="outlined" routerLink="/settings" [queryParams]="{ section: 'servers' }">
        <tw-icon name="settings" />{{ t.openSettings }}
      </a>
    </tw-page-header>
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
      <span class="muted small" role="status">{{ url.get('q') && !search() ? t.tooShort : '' }}</span>
    </div>
    <tw-list class="card flush" [of]="entries" [filters]="url">
      <table twTable [attr.aria-label]="t.registry">
        <thead>
          <tr>
            <th>{{ t.name }}</th>
            <th>{{ t.version }}</th>
            <th>{{ t.installsAs }}</th>
          </tr>
        </thead>
        <tbody>
          @for (entry of entries.items(); track $index) {
            <tr>
              <td>
                <p class="row name">
                  <a class="strong" routerLink="entry" [queryParams]="{ name: entry.name }">{{ entry.name }}</a>
                  @if (entry.status !== 'active') {
                    <tw-badge tone="warn">{{ t.statuses.get(entry.status) ?? entry.status }}</tw-badge>
                  }
                  @if (entry.installed.length) {
                    <tw-badge tone="good">{{ t.installed }}</tw-badge>
                  }
                </p>
                <p class="muted small clamp">{{ entry.title ? entry.title + ' · ' : '' }}{{ entry.description }}</p>
              </td>
              <td class="mono version">{{ entry.version }}</td>
              <td><tw-badges [labels]="entry.kinds.map(kindLabel)" /></td>
            </tr>
          }
        </tbody>
      </table>
      <tw-empty icon="registry" [heading]="t.empty" />
    </tw-list>
    @if (problems().length) {
      <tw-callout>
        <strong>{{ t.unreadable(problems().length) }}</strong>
        @for (problem of problems(); track $index) {
          <p lang="en">{{ problem }}</p>
        }
      </tw-callout>
    }
  `,
  host: { class: 'stack' },
  styles: '.name { gap: 2px 8px } .version { min-width: 110px }',
})
export default class RegistryPage {
  protected readonly t = texts;
  protected readonly kindLabel = kindLabel;
  protected readonly url = urlState('q');
  protected readonly search = computed(() =>
    Array.from(this.url.get('q')?.trim() ?? '').length >= SHORTEST_SEARCH ? this.url.get('q') : undefined,
  );
  protected readonly entries = paged((page, signal) =>
    searchRegistry({ query: { ...page, q: this.search() }, signal }),
  );
  protected readonly problems = computed(() => (this.entries.value() as RegistryEntries | undefined)?.problems ?? []);
}
