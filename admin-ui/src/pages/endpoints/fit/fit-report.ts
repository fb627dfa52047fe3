import { Component, computed, input } from '@angular/core';
import type { Fit } from '../../../api';
import { Callout } from '../../../kit/callout';
import { Icon } from '../../../kit/icon';
import { findingOf } from './findings';
import { texts } from './fit.texts';

@Component({
  selector: 'tw-fit-report',
  imports: [Callout, Icon],
  template: `
    <tw-callout role="status" [tone]="fit().fits ? 'good' : 'warn'">
      <strong>{{ fit().fits ? t.fits(client()) : t.misfits(client(), failures()) }}</strong>
      <p>{{ t.size(fit().tools, fit().tokens) }} {{ fit().hasKnownLimits ? '' : t.unknownLimits }}</p>
    </tw-callout>
    <div class="card flush">
      <ul class="items">
        @for (check of fit().checks; track check.check) {
          @let finding = findingOf(check);
          <li class="row line" [attr.data-tone]="check.passed ? 'good' : 'bad'">
            <tw-icon class="toned" [name]="check.passed ? 'ok' : 'refused'" />
            <div class="stack tight grow">
              <p>
                <span class="unseen">{{ check.passed ? t.passed : t.failed }}:</span>
                <strong>{{ t.checks[check.check] }}</strong>&ngsp;<span class="muted">· {{ finding.detail }}</span>
              </p>
              @if (check.tools.length) {
                <p class="small">
                  <code>{{ check.tools.join(', ') }}</code>
                  @if (check.toolCount - check.tools.length; as rest) {
                    {{ t.andMore(rest) }}
                  }
                </p>
              }
              @if (!check.passed) {
                <p>
                  <strong>{{ t.remedy }}</strong> · {{ finding.remedy }}
                </p>
              }
            </div>
          </li>
        }
      </ul>
    </div>
  `,
  host: { class: 'stack' },
  styles: 'li.row { align-items: start; gap: 10px } tw-icon { margin-top: 1px }',
})
export class FitReport {
  readonly fit = input.required<Fit>();
  readonly client = input.required<string>();
  protected readonly t = texts;
  protected readonly findingOf = findingOf;
  protected readonly failures = computed(() => this.fit().checks.filter(({ passed }) => !passed).length);
}
