import { Component, input } from '@angular/core';
import { language } from '../../core/language';
import { serverFailureTexts, type ServerFailure } from '../../core/server-failure';
import { Callout } from '../../kit/callout';
import { Code } from '../../kit/code';
import { texts } from './servers.texts';

/** Why a server failed, and what to do. The hub's own remedy is the more exact, but only in English. */
@Component({
  selector: 'tw-failure-report',
  imports: [Callout, Code],
  template: `
    <tw-callout [tone]="failure().code === 'needs_sign_in' ? 'warn' : 'bad'">
      @let told = causes[failure().code];
      <strong>{{ told[0] }}</strong>
      <p lang="en">{{ failure().reason }}</p>
      <p>
        <strong>{{ t.remedy }}</strong> ·
        {{ language() === 'en' && !ownRemedies.includes(failure().code) ? failure().remedy || told[1] : told[1] }}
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
  /** For these, the hub's remedy speaks of files or of the command line. */
  protected readonly ownRemedies: ServerFailure['code'][] = ['missing_value', 'needs_sign_in'];
  protected readonly language = language;
}
