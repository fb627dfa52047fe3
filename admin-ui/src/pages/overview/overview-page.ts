import { Component, computed, inject } from '@angular/core';
import { Live } from '../../core/live';
import { PERIODS } from '../../core/periods';
import { urlState } from '../../core/url-state';
import { Ago } from '../../kit/ago';
import { optionsOf } from '../../kit/forms/select';
import { IndexState } from '../../kit/index-state';
import { PageHeader } from '../../kit/page-header';
import { Segments } from '../../kit/segments';
import { Attention } from './attention';
import { BusiestTools } from './busiest-tools';
import { ConnectedClients } from './connected-clients';
import { texts } from './overview.texts';
import { ReplicaList } from './replica-list';
import { Traffic } from './traffic';

@Component({
  selector: 'tw-overview-page',
  imports: [Ago, Attention, BusiestTools, ConnectedClients, IndexState, PageHeader, ReplicaList, Segments, Traffic],
  template: `
    <tw-page-header [heading]="t.overview" [lead]="summary()">
      <tw-segments
        [label]="t.period"
        [options]="optionsOf(t.periods)"
        [value]="period()"
        (valueChange)="url.set({ period: $event })"
      />
    </tw-page-header>
    <tw-attention />
    <tw-traffic [period]="period()" />
    <div class="columns wide">
      <tw-busiest-tools [period]="period()" />
      <tw-connected-clients />
    </div>
    @if (live.status(); as status) {
      <div class="columns wide">
        <section class="card stack">
          <h2>{{ t.index }}</h2>
          <tw-index-state [index]="status.index" />
        </section>
        <section class="card stack">
          <h2>{{ t.hub }}</h2>
          <dl class="facts small">
            <dt>{{ t.version }}</dt>
            <dd>{{ status.version }}</dd>
            <dt>{{ t.started }}</dt>
            <dd><tw-ago [at]="status.startedAt" /></dd>
            <dt>{{ t.database }}</dt>
            <dd>{{ t.databases[status.database] }}</dd>
          </dl>
        </section>
      </div>
      @if (status.replicas.length > 1) {
        <tw-replica-list [replicas]="status.replicas" />
      }
    }
  `,
  host: { class: 'stack' },
})
export default class OverviewPage {
  protected readonly t = texts;
  protected readonly live = inject(Live);
  protected readonly optionsOf = optionsOf;
  protected readonly url = urlState('period');
  protected readonly period = computed(() => this.url.oneOf('period', PERIODS) ?? 'day');

  protected readonly summary = computed(() => {
    const status = this.live.status();
    if (!status) return texts.loading;
    const { ready = 0, idle = 0, disabled = 0 } = status.servers;
    const all = Object.values(status.servers).reduce((sum, count) => sum + count, 0);
    return texts.summary(ready + idle, all - disabled, status.tools);
  });
}
