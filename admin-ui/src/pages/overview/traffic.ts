import { Component, computed, inject, input } from '@angular/core';
import { getStatistics, type Statistics } from '../../api';
import { format } from '../../core/format';
import { Live } from '../../core/live';
import { load } from '../../core/load';
import { startOf, type Period } from '../../core/periods';
import { Chart, type Plot } from '../../kit/chart';
import { Empty } from '../../kit/empty';
import { LoadState } from '../../kit/load-state';
import { Stat } from '../../kit/stat';
import { texts } from './overview.texts';

const STEPS: Record<Period, Statistics['step']> = { hour: 'minute', day: 'hour', week: 'day', month: 'day' };

function plotsOf({ step, series, total }: Statistics): { heading: string; plot: Plot }[] {
  // The hub's days are those of UTC.
  const labels = series.map(({ at }) => (step === 'day' ? format.day(at, 'UTC') : format.minute(at)));
  const calls: Plot = {
    type: 'bar',
    labels,
    series: [
      { label: texts.succeeded, tone: 'accent', values: series.map(({ calls, errors }) => calls - errors) },
      { label: texts.errors, tone: 'bad', values: series.map(({ errors }) => errors) },
    ],
    format: format.compact,
    summary: `${texts.callCount(total.calls)}, ${texts.errorCount(total.errors)}`,
  };
  const latency: Plot = {
    type: 'line',
    labels,
    series: [
      { label: texts.median, tone: 'accent', values: series.map(({ p50Ms }) => p50Ms) },
      { label: texts.p95, tone: 'warn', values: series.map(({ p95Ms }) => p95Ms) },
    ],
    format: format.duration,
    summary: `${texts.median} ${format.duration(total.p50Ms)}, ${texts.p95} ${format.duration(total.p95Ms)}`,
  };
  return [
    { heading: texts.callsAndErrors, plot: calls },
    { heading: texts.latency, plot: latency },
  ];
}

@Component({
  selector: 'tw-traffic',
  imports: [Chart, Empty, LoadState, Stat],
  template: `
    <tw-load-state [of]="statistics" />
    @if (statistics.value(); as figures) {
      @let total = figures.total;
      @let smart = figures.smartRouting;
      <div class="figures">
        <tw-stat class="card" [label]="t.calls" [value]="format.count(total.calls)">{{
          t.clientCount(live.status()?.clients ?? 0)
        }}</tw-stat>
        <tw-stat class="card" [label]="t.errorRate" [value]="format.percent(total.errorRate)">{{
          t.errorCount(total.errors)
        }}</tw-stat>
        <tw-stat class="card" [label]="t.latency95" [value]="format.duration(total.p95Ms)"
          >{{ t.median }} {{ format.duration(total.p50Ms) }}</tw-stat
        >
        <tw-stat
          class="card"
          [label]="t.tokensSaved"
          [value]="(smart.tokensSaved ? '≈ ' : '') + format.compact(smart.tokensSaved)"
          >{{ t.savedBy(smart.lists, smart.searches) }}</tw-stat
        >
      </div>
      @if (total.calls) {
        <div class="columns wide">
          @for (chart of charts(); track $index) {
            <tw-chart class="card" [plot]="chart.plot"
              ><h2>{{ chart.heading }}</h2></tw-chart
            >
          }
        </div>
      } @else {
        <tw-empty class="card" icon="activity" [heading]="t.noCalls" />
      }
    }
  `,
  host: { class: 'stack' },
  styles: `
    .figures {
      display: grid;
      grid-template-columns: repeat(2, minmax(0, 1fr));
      gap: 16px;
    }
    @media (width >= 1100px) {
      .figures {
        grid-template-columns: repeat(4, minmax(0, 1fr));
      }
    }
  `,
})
export class Traffic {
  readonly period = input.required<Period>();
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly live = inject(Live);

  protected readonly statistics = load(
    (signal) => getStatistics({ query: { from: startOf(this.period()), step: STEPS[this.period()] }, signal }),
    'totals',
    'tick',
  );

  protected readonly charts = computed(() => {
    const statistics = this.statistics.value();
    return statistics ? plotsOf(statistics) : [];
  });
}
