import { Component, inject, input } from '@angular/core';
import { listCatalog, type CatalogEntry } from '../../api';
import { paged } from '../../core/paged';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Empty } from '../../kit/empty';
import { endpointPath } from '../../kit/endpoint-label';
import { List } from '../../kit/list';
import { Pick } from '../../kit/pick';
import { Search } from '../../kit/search';
import { suggest } from '../../kit/suggestions';
import { Table } from '../../kit/table';
import { EntryName } from './entry-name';
import { texts } from './tools.texts';

/** All of one kind, across servers. */
@Component({
  selector: 'tw-catalog-list',
  imports: [Empty, EntryName, List, Pick, Search, Table],
  template: `
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
      @if (session.can('observe')) {
        <tw-pick
          [label]="t.server"
          [suggest]="suggest.servers"
          [value]="url.get('server')"
          (valueChange)="url.set({ server: $event })"
        />
      }
      <tw-pick
        [label]="t.endpoint"
        [suggest]="suggest.endpoints"
        [value]="url.get('endpoint')"
        (valueChange)="url.set({ endpoint: $event })"
      />
    </div>
    <tw-list class="card flush" [of]="entries" [filters]="url">
      <table twTable [attr.aria-label]="t.kinds[listed()]">
        <thead>
          <tr>
            <th>{{ t.name }}</th>
            <th class="server">{{ t.server }}</th>
          </tr>
        </thead>
        <tbody>
          @for (entry of entries.items(); track $index) {
            <tr>
              <td>
                <tw-entry-name [entry]="entry" />
                <p class="muted small clamp">{{ entry.description }}</p>
              </td>
              <td class="minor">
                <span class="clamp">{{ entry.server }}</span>
              </td>
            </tr>
          }
        </tbody>
      </table>
      <tw-empty icon="tool" [heading]="t.empty" [hint]="t.emptyHint" />
    </tw-list>
  `,
  host: { class: 'stack' },
  styles: '.server { width: 22% }',
})
export default class CatalogList {
  readonly listed = input.required<CatalogEntry['kind']>();
  protected readonly t = texts;
  protected readonly suggest = suggest;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q', 'server', 'endpoint');

  protected readonly entries = paged(
    (page, signal) => {
      const filters = {
        q: this.url.get('q'),
        server: this.url.get('server'),
        endpoint: endpointPath(this.url.get('endpoint')),
      };
      return listCatalog({ query: { ...page, ...filters, kind: this.listed() }, signal });
    },
    'change',
    'server',
  );
}
