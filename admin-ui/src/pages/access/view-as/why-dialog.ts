import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import { explainAccess, type ExplainAccessData } from '../../../api';
import { load } from '../../../core/load';
import { Callout } from '../../../kit/callout';
import { Icon } from '../../../kit/icon';
import { InfoDialog } from '../../../kit/info-dialog';
import { LoadState } from '../../../kit/load-state';
import { reasonOf } from './reasons';
import { texts } from './view-as.texts';

@Component({
  selector: 'tw-why-dialog',
  imports: [Callout, Icon, InfoDialog, LoadState],
  template: `
    <tw-info-dialog [heading]="data.name">
      <tw-load-state [of]="explanation" />
      @if (explanation.value(); as answer) {
        <tw-callout role="status" [tone]="answer.allowed ? 'good' : 'bad'"
          ><strong>{{ answer.allowed ? t.allowed : t.refused }}</strong></tw-callout
        >
        <ol class="items">
          @for (one of answer.checks; track $index) {
            <li class="row line" [attr.data-tone]="one.passed ? 'good' : 'bad'">
              <tw-icon class="toned" [name]="one.passed ? 'ok' : 'refused'" />
              <div>
                <strong>{{ t.checks[one.check] }}</strong><span class="unseen"
                  >: {{ one.passed ? t.passed : t.failed }}</span
                >
                @let reason = reasonOf(one);
                <p class="muted small">
                  {{ reason.translated }} <span lang="en">{{ reason.english }}</span>
                </p>
              </div>
            </li>
          }
        </ol>
      }
    </tw-info-dialog>
  `,
  styles: '.items > li { position: relative; gap: 12px; padding: 8px 0 }',
})
export class WhyDialog {
  readonly data = inject<ExplainAccessData['query']>(MAT_DIALOG_DATA);
  protected readonly t = texts;
  protected readonly reasonOf = reasonOf;
  protected readonly explanation = load((signal) => explainAccess({ query: this.data, signal }), 'change');
}
