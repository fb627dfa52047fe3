import { Component, input } from '@angular/core';
import { language } from '../../core/language';
import { serverFailureTexts, type ServerFailure } from '../../core/server-failure';
import { Callout } from '../../kit/callout';
import { Code } from '../../kit/code';
import { texts } from './servers.texts';

/** Why a server failed, and what to do. The hub's own remedy is the more exact, but only in English, and for a missing value it speaks of files. */
@Component({
  selector: 'tw-failure-report',
  imports: [Callout, Code],
  template: `
    <tw-callout tone="bad">
      @let told = causes[failure().code];
      <strong>{{ told[0] }}</strong>
      <p lang="en">{{ failure().reason }}</p>
      <p>
        <strong>{{ t.remedy }}</strong> ·
        {{ language() === 'en' && failure().code !== 'missing_value' ? failure().remedy || told[1] : told[1] }}
      </p>
      @if (failure().output) {
        <tw-code [label]="t.output" [text]="failure().output" />
      }
      <ng-content />
    </tw-callout>
  `,
})
export class FailureReport {
  readonly failure = input.required<ServerFailure>();
  protected readonly t = texts;
  protected readonly causes = serverFailureTexts;
  protected readonly language = language;
}
