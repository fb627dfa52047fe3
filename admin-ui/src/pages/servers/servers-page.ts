import { Component, computed, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { listServers, listTags, type Server } from '../../api';
import { format } from '../../core/format';
import { Live } from '../../core/live';
import { paged } from '../../core/paged';
import { failingInstance, serverFailureTexts } from '../../core/server-failure';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Badges, tagLabels } from '../../kit/badges';
import { Empty } from '../../kit/empty';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { Icon } from '../../kit/icon';
import { List } from '../../kit/list';
import { PageHeader } from '../../kit/page-header';
import { Pick, type Suggest } from '../../kit/pick';
import { RowMenu } from '../../kit/row-menu';
import { Search } from '../../kit/search';
import { ServerStateBadge, stateTexts, type ServerState } from '../../kit/server-state';
import { Table } from '../../kit/table';
import { ServerCommands } from './server-commands';
import { texts } from './servers.texts';
import { targetOf } from './target';

const STATES = Object.keys(stateTexts.states) as ServerState[];

const suggestTags: Suggest = async ({ q, limit }, signal) => {
  const { items } = await listTags({ query: { q: q?.split('=')[0] || undefined, limit }, signal });
  return items
    .flatMap(({ name, values }) => [name, ...values.filter(Boolean).map((value) => `${name}=${value}`)])
    .filter((label) => label.toLowerCase().includes(q?.toLowerCase() ?? ''))
    .slice(0, limit)
    .map((label) => ({ value: label, label }));
};

@Component({
  selector: 'tw-servers-page',
  imports: [
    Badges,
    Empty,
    Filter,
    Icon,
    List,
    MatButton,
    PageHeader,
    Pick,
    RouterLink,
    RowMenu,
    Search,
    ServerStateBadge,
    Table,
  ],
  templateUrl: 'servers-page.html',
  host: { class: 'stack' },
  styles: '.target { max-width: 520px; -webkit-line-clamp: 1 }',
})
export default class ServersPage {
  private readonly live = inject(Live);
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly commands = inject(ServerCommands);
  protected readonly url = urlState('q', 'state', 'tag');
  protected readonly format = format;
  protected readonly tagLabels = tagLabels;
  protected readonly targetOf = targetOf;
  protected readonly suggestTags = suggestTags;

  protected readonly servers = paged(
    (page, signal) => {
      const filters = { q: this.url.get('q'), state: this.url.oneOf('state', STATES), tag: this.url.get('tag') };
      const failing = this.url.get('state') === 'failing' || undefined;
      return listServers({ query: { ...page, ...filters, failing }, signal });
    },
    'change',
    'server',
  );

  protected readonly states = computed(() =>
    optionsOf({ failing: texts.anyFailure, ...stateTexts.states }).map(({ value, label }) => {
      const status = this.live.status();
      const count = value === 'failing' ? status?.failingServers : status?.servers[value];
      return { value, label: count ? `${label} (${count})` : label };
    }),
  );

  protected causeOf({ status }: Server): string | undefined {
    const code = failingInstance(status)?.lastFailure?.code;
    return code && status.state !== 'needs-sign-in' ? serverFailureTexts[code][0] : undefined;
  }

  protected readiness({ enabled, perUser, status: { instances } }: Server): string {
    if (!enabled) return '–';
    if (perUser) return texts.perUser;
    return texts.readyOf(instances.filter(({ state }) => state === 'ready').length, instances.length);
  }
}
