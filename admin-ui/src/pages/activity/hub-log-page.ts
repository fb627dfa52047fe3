import { Component, computed, inject } from '@angular/core';
import { listHubLog, type HubLogLine } from '../../api';
import { Live } from '../../core/live';
import { lineId, LINES_KEPT, liveLog } from '../../core/live-log';
import { urlState } from '../../core/url-state';
import type { Tone } from '../../kit/badge';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { LogView, type LogLine } from '../../kit/log-view';
import { PageHeader } from '../../kit/page-header';
import { texts } from './activity.texts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const TONES: Record<HubLogLine['level'], Tone> = { debug: 'neutral', info: 'accent', warn: 'warn', error: 'bad' };

const shown = (line: HubLogLine, hasReplicas: boolean): LogLine => ({
  id: lineId(line),
  at: line.at,
  label: line.level,
  tone: TONES[line.level],
  text: line.message,
  detail: Object.entries(hasReplicas ? { replica: line.replica, ...line.fields } : line.fields)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(' '),
});

@Component({
  selector: 'tw-hub-log-page',
  imports: [Filter, LogView, PageHeader],
  template: `
    <tw-page-header [heading]="t.hubLog" [lead]="t.logLead" />
    <tw-log-view fileName="toolway.log" [source]="log.source" [lines]="lines()">
      <tw-filter
        [label]="t.level"
        [options]="optionsOf(t.levels)"
        [isOptional]="false"
        [value]="level()"
        (valueChange)="url.set({ level: $event })"
      />
      @if (replicas().length) {
        <tw-filter
          [label]="t.replica"
          [options]="replicas()"
          [value]="replica()"
          (valueChange)="url.set({ replica: $event })"
        />
      }
    </tw-log-view>
  `,
  host: { class: 'stack' },
})
export default class HubLogPage {
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly url = urlState('level', 'replica');
  protected readonly replicas = inject(Live).replicas;
  protected readonly replica = computed(() =>
    this.url.oneOf(
      'replica',
      this.replicas().map(({ value }) => value),
    ),
  );
  protected readonly level = computed(() => this.url.oneOf('level', LEVELS) ?? 'debug');

  protected readonly log = liveLog<HubLogLine>(
    'hub-log',
    () => ({ hubLog: true }),
    async (signal) => {
      const query = { limit: LINES_KEPT, level: this.level(), replica: this.replica() };
      return (await listHubLog({ query, signal })).items;
    },
  );

  protected readonly lines = computed(() =>
    this.log
      .lines()
      .filter(({ level }) => LEVELS.indexOf(level) >= LEVELS.indexOf(this.level()))
      .filter(({ replica }) => replica === (this.replica() ?? replica))
      .map((line) => shown(line, this.replicas().length > 0)),
  );
}
