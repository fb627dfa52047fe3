import { Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { getServer, type Server } from '../../../api';
import { now } from '../../../core/clock';
import { format } from '../../../core/format';
import { load } from '../../../core/load';
import { failingInstance, slowSince } from '../../../core/server-failure';
import { Session } from '../../../core/session';
import { Ago } from '../../../kit/ago';
import { Callout } from '../../../kit/callout';
import { Icon } from '../../../kit/icon';
import { LoadState } from '../../../kit/load-state';
import { PageHeader } from '../../../kit/page-header';
import { RowMenu } from '../../../kit/row-menu';
import { ServerStateBadge } from '../../../kit/server-state';
import { Tabs, type Tab } from '../../../kit/tabs';
import { FailureReport } from '../failure-report';
import { ServerCommands } from '../server-commands';
import { texts } from './detail.texts';
import { ProblemList } from './problem-list';

/** Its tabs inject it, and exist only while it has a server. */
@Component({
  selector: 'tw-server-page',
  imports: [
    Ago,
    Callout,
    FailureReport,
    Icon,
    LoadState,
    MatButton,
    PageHeader,
    ProblemList,
    RouterLink,
    RowMenu,
    ServerStateBadge,
    Tabs,
  ],
  templateUrl: 'server-page.html',
  host: { class: 'stack' },
})
export class ServerPage {
  readonly ref = input.required<string>();
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly commands = inject(ServerCommands);
  protected readonly failingInstance = failingInstance;
  protected readonly format = format;

  /** If the address has its name, a rename must not lose it. */
  private known: { ref: string; id: string } | undefined;
  protected readonly source = load(
    async (signal) => {
      const ref = this.ref();
      const server = await getServer({ path: { ref: this.known?.ref === ref ? this.known.id : ref }, signal });
      this.known = { ref, id: server.id };
      return server;
    },
    'change',
    'server',
  );
  readonly server = this.source.value.asReadonly();
  readonly id = computed(() => this.server()?.id ?? this.ref());
  protected readonly slowSince = computed(() => {
    const server = this.server();
    return server && slowSince(server.status, now());
  });

  protected tabsOf({ connection, status: { counts } }: Server): Tab[] {
    const kinds = (['tools', 'prompts', 'resources', 'resourceTemplates'] as const)
      .filter((kind) => kind !== 'resourceTemplates' || counts[kind] > 0)
      .filter((kind) => kind !== 'tools' || connection.type !== 'library')
      .map((kind) => ({ link: kind, label: texts.kinds[kind], count: counts[kind] }));
    const logs = this.session.can('operate') ? [{ link: 'logs', label: texts.logs }] : [];
    return [{ link: '.', label: texts.overview }, ...kinds, { link: 'history', label: texts.history }, ...logs];
  }
}
