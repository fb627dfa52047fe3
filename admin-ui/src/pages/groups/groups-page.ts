import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { listGroups } from '../../api';
import { format } from '../../core/format';
import { paged } from '../../core/paged';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Badge } from '../../kit/badge';
import { Badges } from '../../kit/badges';
import { Empty } from '../../kit/empty';
import { Icon } from '../../kit/icon';
import { List } from '../../kit/list';
import { PageHeader } from '../../kit/page-header';
import { RowMenu } from '../../kit/row-menu';
import { Search } from '../../kit/search';
import { Table } from '../../kit/table';
import { GroupCommands } from './group-commands';
import { texts } from './groups.texts';
import { serversOf, unreadyServers } from './unready-servers';

@Component({
  selector: 'tw-groups-page',
  imports: [Badge, Badges, Empty, Icon, List, MatButton, PageHeader, RouterLink, RowMenu, Search, Table],
  template: `
    <tw-page-header [heading]="t.groups" [lead]="t.lead">
      @if (session.can('manage')) {
        <a matButton="filled" routerLink="new"><tw-icon name="add" />{{ t.newGroup }}</a>
      }
    </tw-page-header>
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
    </div>
    <tw-list class="card flush" [of]="groups" [filters]="url">
      <table twTable [attr.aria-label]="t.groups">
        <thead>
          <tr>
            <th>{{ t.name }}</th>
            <th>{{ t.mode }}</th>
            <th class="number">{{ t.tools }}</th>
            <th>{{ t.servers }}</th>
            <th>
              <span class="unseen">{{ t.actions }}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          @for (group of groups.items(); track group.id) {
            <tr>
              <td>
                <a class="strong" [routerLink]="['/groups', group.id]">{{ group.name }}</a>&ngsp;
                @if (group.problems.length) {
                  <tw-badge tone="warn">{{ t.problems }}</tw-badge>&ngsp;
                }
                @if (unreadyOf(group).length; as count) {
                  <tw-badge tone="warn">{{ t.unready(count) }}</tw-badge>
                }
                <p class="muted small clamp">{{ group.description }}</p>
              </td>
              <td class="nowrap">{{ t.modes[group.mode] }}</td>
              <td class="number">{{ format.count(group.toolCount) }}</td>
              <td class="wide"><tw-badges [labels]="serversOf(group)" /></td>
              <td class="end"><tw-row-menu [name]="group.name" [commands]="commands.of(group)" /></td>
            </tr>
          }
        </tbody>
      </table>
      <tw-empty icon="group" [heading]="t.empty" [hint]="t.emptyHint" />
    </tw-list>
  `,
  host: { class: 'stack' },
})
export default class GroupsPage {
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly session = inject(Session);
  protected readonly commands = inject(GroupCommands);
  protected readonly serversOf = serversOf;
  protected readonly unreadyOf = unreadyServers();
  protected readonly url = urlState('q');
  protected readonly groups = paged(
    (page, signal) => listGroups({ query: { ...page, q: this.url.get('q') }, signal }),
    'change',
    'server',
  );
}
