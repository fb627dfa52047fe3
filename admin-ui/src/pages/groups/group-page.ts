import { Component, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { getGroup, listEndpoints, type Group } from '../../api';
import { allPages, load } from '../../core/load';
import { Session } from '../../core/session';
import { Badge } from '../../kit/badge';
import { tagLabels } from '../../kit/badges';
import { Callout } from '../../kit/callout';
import { ConnectGuide } from '../../kit/connect-guide';
import { Empty } from '../../kit/empty';
import { endpointLabel } from '../../kit/endpoint-label';
import { Icon } from '../../kit/icon';
import { LoadState } from '../../kit/load-state';
import { PageHeader } from '../../kit/page-header';
import { RowMenu } from '../../kit/row-menu';
import { ServerStateBadge } from '../../kit/server-state';
import { GroupCommands } from './group-commands';
import { GroupSize } from './group-size';
import { texts } from './groups.texts';
import { MemberSummary } from './member-summary';
import { RuledServers } from './ruled-servers';
import { SelectionSummary } from './selection-summary';
import { unreadyServers } from './unready-servers';

@Component({
  selector: 'tw-group-page',
  imports: [
    Badge,
    Callout,
    ConnectGuide,
    Empty,
    GroupSize,
    Icon,
    LoadState,
    MatButton,
    MemberSummary,
    PageHeader,
    RouterLink,
    RowMenu,
    RuledServers,
    SelectionSummary,
    ServerStateBadge,
  ],
  templateUrl: 'group-page.html',
  host: { class: 'stack' },
})
export default class GroupPage {
  readonly ref = input.required<string>();
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly commands = inject(GroupCommands);
  protected readonly tagLabels = tagLabels;
  protected readonly endpointLabel = endpointLabel;

  protected readonly unreadyOf = unreadyServers();
  protected readonly source = load(async (signal) => {
    const group = await getGroup({ path: { ref: this.ref() }, signal });
    const endpoints = await allPages((page) =>
      listEndpoints({ query: { ...page, kind: 'group', q: group.name }, signal }),
    );
    return { ...group, endpoint: endpoints.find(({ name }) => name === group.name) };
  }, 'change');

  protected serversOfRule({ ruledServers }: Group, place: number): string[] {
    return ruledServers.filter(({ rule }) => rule === place).map(({ server }) => server);
  }
}
