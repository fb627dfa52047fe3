import { Component, computed, inject, signal } from '@angular/core';
import { listServerLog, type ServerLogLine } from '../../../api';
import { Live } from '../../../core/live';
import { lineId, LINES_KEPT, liveLog } from '../../../core/live-log';
import { Filter } from '../../../kit/filter';
import { LogView, type LogLine } from '../../../kit/log-view';
import { texts } from './detail.texts';
import { ServerPage } from './server-page';

@Component({
  selector: 'tw-log-tab',
  imports: [Filter, LogView],
  template: `
    <tw-log-view [source]="log.source" [lines]="lines()" [fileName]="page.server()?.name + '.log'">
      @if (instances().length > 1) {
        <tw-filter
          [label]="t.instance"
          [options]="instances()"
          [value]="instance()"
          (valueChange)="instance.set($event)"
        />
      }
      @if (replicas().length) {
        <tw-filter [label]="t.replica" [options]="replicas()" [value]="replica()" (valueChange)="replica.set($event)" />
      }
    </tw-log-view>
  `,
})
export default class LogTab {
  protected readonly t = texts;
  protected readonly page = inject(ServerPage);
  protected readonly instance = signal<string | undefined>(undefined);
  protected readonly replica = signal<string | undefined>(undefined);
  protected readonly replicas = inject(Live).replicas;
  protected readonly instances = computed(
    () => this.page.server()?.instances.map(({ id, displayName }) => ({ value: id, label: displayName ?? id })) ?? [],
  );

  protected readonly log = liveLog<ServerLogLine>(
    'server-log',
    () => ({ serverLog: this.page.id() }),
    async (stop) => {
      const query = { limit: LINES_KEPT, instance: this.instance(), replica: this.replica() };
      return (await listServerLog({ path: { ref: this.page.id() }, query, signal: stop })).items;
    },
  );

  protected readonly lines = computed(() =>
    this.log
      .lines()
      .filter(({ instance }) => instance === (this.instance() ?? instance))
      .filter(({ replica }) => replica === (this.replica() ?? replica))
      .map((line): LogLine => ({
        id: lineId(line),
        at: line.at,
        label: [line.source, ...(this.instances().length > 1 ? [line.instance] : [])].join(' '),
        tone: line.source === 'hub' ? 'accent' : 'neutral',
        text: line.text,
        detail: [this.replicas().length > 0 && line.replica, line.client].filter(Boolean).join(' '),
      })),
  );
}
