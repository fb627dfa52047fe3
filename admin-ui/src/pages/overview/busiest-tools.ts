import { Component, input } from '@angular/core';
import { RouterLink, type Params } from '@angular/router';
import { listBusiest, type Busiest } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { startOf, type Period } from '../../core/periods';
import { Empty } from '../../kit/empty';
import { LoadState } from '../../kit/load-state';
import { Meter } from '../../kit/meter';
import { texts } from './overview.texts';

@Component({
  selector: 'tw-busiest-tools',
  imports: [Empty, LoadState, Meter, RouterLink],
  template: `
    <header>
      <h2>{{ t.busiest }}</h2>
    </header>
    <tw-load-state [of]="busiest" />
    @if (busiest.value()?.items; as tools) {
      @if (tools[0]; as first) {
        <table class="table plain" [attr.aria-label]="t.busiest">
          <thead>
            <tr>
              <th>{{ t.tool }}</th>
              <th class="number">{{ t.calls }}</th>
              <th class="number">{{ t.errors }}</th>
              <th class="number mean">{{ t.mean }}</th>
            </tr>
          </thead>
          <tbody>
            @for (tool of tools; track tool.id) {
              <tr>
                <td class="name">
                  <a routerLink="/calls" [queryParams]="callsOf(tool)">{{ tool.name }}</a>
                  <tw-meter [share]="tool.calls / first.calls" />
                </td>
                <td class="number">{{ format.count(tool.calls) }}</td>
                <td class="number">{{ format.count(tool.errors) }}</td>
                <td class="number mean">{{ format.duration(tool.meanMs) }}</td>
              </tr>
            }
          </tbody>
        </table>
      } @else {
        <tw-empty icon="tool" [heading]="t.noCalls" />
      }
    }
  `,
  host: { class: 'card flush' },
  styles: '.name { width: 60% } tw-meter { margin-top: 4px } @media (width < 480px) { .mean { display: none } }',
})
export class BusiestTools {
  readonly period = input.required<Period>();
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly busiest = load(
    (signal) => listBusiest({ query: { from: startOf(this.period()), limit: 6 }, signal }),
    'totals',
  );

  /** Its id is its server's, a slash and its own name. */
  protected callsOf({ id, name }: Busiest): Params {
    const tool = id.slice(id.indexOf('/') + 1);
    return { server: name.slice(0, -tool.length - 1), tool, period: this.period() };
  }
}
