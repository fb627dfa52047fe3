import { Component, input } from '@angular/core';
import { MatInputModule } from '@angular/material/input';
import { localTimeOf, momentOf } from '../../core/local-time';
import { PERIODS, startOf } from '../../core/periods';
import type { UrlState } from '../../core/url-state';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { texts } from './activity.texts';

type PeriodState = UrlState<'period' | 'from' | 'to'>;

export function rangeOf(url: PeriodState): { from?: string; to?: string } {
  const period = url.oneOf('period', PERIODS);
  return period ? { from: startOf(period) } : { from: momentOf(url.get('from')), to: momentOf(url.get('to')) };
}

@Component({
  selector: 'tw-period-filter',
  imports: [Filter, MatInputModule],
  template: `
    @let state = url();
    @let period = state.get('period') ?? (state.get('from') || state.get('to') ? 'custom' : undefined);
    <tw-filter
      [label]="t.period"
      [options]="optionsOf(t.periods)"
      [value]="period"
      (valueChange)="state.set({ period: $event, from: undefined, to: undefined })"
    />
    @if (period === 'custom') {
      @for (end of ends; track end) {
        <mat-form-field appearance="outline" subscriptSizing="dynamic">
          <span matTextPrefix class="muted">{{ t[end] }}&nbsp;</span>
          <input
            #box
            matInput
            type="datetime-local"
            [attr.aria-label]="t[end]"
            [value]="localTimeOf(state.get(end))"
            (change)="set(end, box.value)"
          />
        </mat-form-field>
      }
    }
  `,
  styles: `
    :host {
      display: contents;
    }

    mat-form-field {
      flex: 1 1 250px;
    }
    @media (width >= 720px) {
      mat-form-field {
        max-width: var(--filter-width, 280px);
      }
    }
  `,
})
export class PeriodFilter {
  readonly url = input.required<PeriodState>();
  protected readonly t = texts;
  protected readonly ends = ['from', 'to'] as const;
  protected readonly optionsOf = optionsOf;
  protected readonly localTimeOf = localTimeOf;

  protected set(end: 'from' | 'to', text: string): void {
    this.url().set({ period: 'custom', [end]: momentOf(text) });
  }
}
