import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { listEndpoints, type Endpoint } from '../../api';
import { format } from '../../core/format';
import { paged } from '../../core/paged';
import { urlState } from '../../core/url-state';
import { CopyButton } from '../../kit/copy-button';
import { Dialogs } from '../../kit/dialogs';
import { Empty } from '../../kit/empty';
import { endpointLabel } from '../../kit/endpoint-label';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { List } from '../../kit/list';
import { PageHeader } from '../../kit/page-header';
import { Search } from '../../kit/search';
import { Table } from '../../kit/table';
import { ConnectDialog } from './connect-dialog';
import { texts } from './endpoints.texts';

@Component({
  selector: 'tw-endpoints-page',
  imports: [CopyButton, Empty, Filter, List, MatButton, PageHeader, RouterLink, Search, Table],
  template: `
    <tw-page-header [heading]="t.endpoints" [lead]="t.lead" />
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
      <tw-filter
        [label]="t.kind"
        [options]="optionsOf(t.endpointKinds)"
        [value]="url.get('kind')"
        (valueChange)="url.set({ kind: $event })"
      />
    </div>
    <tw-list class="card flush" [of]="endpoints" [filters]="url">
      <table twTable [attr.aria-label]="t.endpoints">
        <thead>
          <tr>
            <th>{{ t.endpoint }}</th>
            <th>{{ t.kind }}</th>
            <th>{{ t.mode }}</th>
            <th class="number">{{ t.tools }}</th>
            <th>
              <span class="unseen">{{ t.actions }}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          @for (endpoint of endpoints.items(); track endpoint.path) {
            @let label = labelOf(endpoint.path);
            <tr>
              <td>
                <code class="strong">{{ label }}</code>
                <p class="muted small clamp">{{ endpoint.description }}</p>
              </td>
              <td class="nowrap">{{ t.endpointKinds[endpoint.kind] }}</td>
              <td class="nowrap">{{ t.modes[endpoint.mode] }}</td>
              <td class="number">{{ format.count(endpoint.toolCount) }}</td>
              <td class="end">
                <tw-copy [text]="endpoint.url" [label]="label" />
                <a
                  matButton
                  routerLink="fit"
                  [queryParams]="{ endpoint: label }"
                  [attr.aria-label]="t.checkFit + ': ' + label"
                  >{{ t.checkFit }}</a
                >
                <button matButton type="button" [attr.aria-label]="t.connectTo(label)" (click)="connect(endpoint)">
                  {{ t.connect }}
                </button>
              </td>
            </tr>
          }
        </tbody>
      </table>
      <tw-empty icon="endpoint" [heading]="t.empty" [hint]="t.emptyHint" />
    </tw-list>
  `,
  host: { class: 'stack' },
  styles:
    '@media (width < 720px) { .table.table tr { grid-template-columns: repeat(3, minmax(0, 1fr)) } .table td.end.end.end { position: static; grid-column: 1 / -1; white-space: nowrap; justify-self: end; margin-right: -8px } }',
})
export default class EndpointsPage {
  private readonly dialogs = inject(Dialogs);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly optionsOf = optionsOf;
  protected readonly labelOf = endpointLabel;
  protected readonly url = urlState('q', 'kind');

  protected readonly endpoints = paged(
    (page, signal) =>
      listEndpoints({
        query: { ...page, q: this.url.get('q'), kind: this.url.oneOf('kind', ['hub', 'group', 'server']) },
        signal,
      }),
    'change',
    'server',
  );

  protected connect(endpoint: Endpoint): Promise<undefined> {
    return this.dialogs.open(ConnectDialog, endpoint, 640);
  }
}
