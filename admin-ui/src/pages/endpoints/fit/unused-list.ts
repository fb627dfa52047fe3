import { Component, computed, input } from '@angular/core';
import { listUnusedTools } from '../../../api';
import { paged } from '../../../core/paged';
import { urlState } from '../../../core/url-state';
import { Empty } from '../../../kit/empty';
import { Filter } from '../../../kit/filter';
import { List } from '../../../kit/list';
import { texts } from './fit.texts';
import { ToolLine } from './tool-line';

const DAYS = ['7', '30', '90', '365'];

@Component({
  selector: 'tw-unused-list',
  imports: [Empty, Filter, List, ToolLine],
  template: `
    <div class="filters">
      <p class="muted grow">{{ t.unusedHint }}</p>
      <tw-filter
        [label]="t.period"
        [options]="periods()"
        [isOptional]="false"
        [value]="days()"
        (valueChange)="url.set({ days: $event })"
      />
    </div>
    <tw-list class="card flush" [of]="tools">
      <ul class="items">
        @for (tool of tools.items(); track $index) {
          <li><tw-tool-line [tool]="tool" /></li>
        }
      </ul>
      <tw-empty icon="ok" [heading]="t.noUnused" />
    </tw-list>
  `,
  host: { class: 'stack tight' },
  styles: 'p.grow { flex: 100 1 280px }',
})
export class UnusedList {
  /** What follows `/mcp/`. */
  readonly endpoint = input.required<string>();
  protected readonly t = texts;
  protected readonly url = urlState('days');
  protected readonly days = computed(() => this.url.oneOf('days', DAYS) ?? '30');
  protected readonly periods = computed(() => DAYS.map((value) => ({ value, label: texts.lastDays(Number(value)) })));
  protected readonly tools = paged(
    (page, signal) =>
      listUnusedTools({ query: { ...page, endpoint: this.endpoint(), days: Number(this.days()) }, signal }),
    'change',
    'totals',
  );
}
