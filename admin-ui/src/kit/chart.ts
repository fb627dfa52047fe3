import { afterRenderEffect, Component, DestroyRef, inject, input, viewChild, type ElementRef } from '@angular/core';
import * as charts from 'chart.js';
import { scheme } from '../core/theme';

charts.Chart.register(
  charts.BarController,
  charts.BarElement,
  charts.LineController,
  charts.LineElement,
  charts.PointElement,
  charts.CategoryScale,
  charts.LinearScale,
  charts.Tooltip,
);

export interface Series {
  label: string;
  tone: 'accent' | 'warn' | 'bad';
  values: (number | null)[];
}

export interface Plot {
  /** Bars are stacked. */
  type: 'bar' | 'line';
  labels: string[];
  series: Series[];
  format: (value: number) => string;
  /** What it shows, for someone who cannot see it. */
  summary: string;
}

@Component({
  selector: 'tw-chart',
  template: `
    <div class="row spread">
      <ng-content />
      @if (plot().series.length > 1) {
        <div class="row legend muted small" aria-hidden="true">
          @for (series of plot().series; track $index) {
            <span><i [style.background]="'var(--plot-' + series.tone + ')'"></i>{{ series.label }}</span>
          }
        </div>
      }
    </div>
    <div class="frame"><canvas #canvas role="img" [attr.aria-label]="plot().summary"></canvas></div>
  `,
  styles: `
    :host {
      display: block;
    }
    .frame {
      position: relative;
      height: var(--chart-height, 200px);
      margin-top: 12px;
    }
    canvas {
      position: absolute;
    }
    .legend {
      gap: 12px;
    }
    i {
      display: inline-block;
      width: 8px;
      height: 8px;
      margin-right: 5px;
      border-radius: 2px;
    }
  `,
})
export class Chart {
  readonly plot = input.required<Plot>();
  private readonly canvas = viewChild.required<ElementRef<HTMLCanvasElement>>('canvas');
  private chart: charts.Chart<Plot['type'], Series['values'], string> | undefined;

  constructor() {
    afterRenderEffect(() => {
      scheme();
      this.draw(this.plot());
    });
    inject(DestroyRef).onDestroy(() => this.chart?.destroy());
  }

  /** A canvas knows neither variables nor `light-dark()`, so the browser works the colour out. */
  private colorOf(name: string): string {
    const canvas = this.canvas().nativeElement;
    canvas.style.color = `var(--${name})`;
    return getComputedStyle(canvas).color;
  }

  private draw({ type, labels, series, format }: Plot): void {
    const canvas = this.canvas().nativeElement;
    const datasets = series.map(({ label, tone, values }) => ({
      label,
      data: values,
      borderColor: this.colorOf(`plot-${tone}`),
      backgroundColor: this.colorOf(`plot-${tone}`),
      borderWidth: type === 'line' ? 2 : 0,
      borderRadius: 2,
      // A value with a gap on both sides has no line to be part of.
      pointRadius: values.map((_, index) => (values[index - 1] == null && values[index + 1] == null ? 2 : 0)),
    }));
    const ticks = { color: this.colorOf('muted'), font: { family: getComputedStyle(canvas).fontFamily, size: 11 } };
    const stacked = type === 'bar';
    const options: charts.ChartOptions<Plot['type']> = {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      plugins: {
        tooltip: { callbacks: { label: ({ dataset, parsed }) => `${dataset.label ?? ''}: ${format(parsed.y ?? 0)}` } },
      },
      scales: {
        x: {
          stacked,
          grid: { display: false },
          border: { color: this.colorOf('line') },
          ticks: { ...ticks, maxRotation: 0, maxTicksLimit: 6, autoSkipPadding: 16 },
        },
        y: {
          stacked,
          beginAtZero: true,
          grid: { color: this.colorOf('line'), drawTicks: false },
          border: { display: false },
          ticks: { ...ticks, padding: 8, maxTicksLimit: 5, precision: 0, callback: (value) => format(Number(value)) },
        },
      },
    };
    this.chart ??= new charts.Chart(canvas, { type, data: { labels, datasets: [] } });
    Object.assign(this.chart, { data: { labels, datasets }, options }).update();
  }
}
