import { Component, inject, input, linkedSignal } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { reindexEmbeddings, testEmbeddings, type ProviderTest, type Settings } from '../../api';
import { format } from '../../core/format';
import { Live } from '../../core/live';
import { Session } from '../../core/session';
import { Callout } from '../../kit/callout';
import { Confirmation } from '../../kit/confirmation';
import { FailureNote } from '../../kit/failure-note';
import { Submission } from '../../kit/forms/submission';
import { Icon } from '../../kit/icon';
import { IndexState } from '../../kit/index-state';
import { texts } from './settings.texts';

@Component({
  selector: 'tw-index-panel',
  imports: [Callout, FailureNote, Icon, IndexState, MatButton],
  template: `
    <h2>{{ t.index }}</h2>
    @if (live.status()?.index; as index) {
      <tw-index-state [index]="index" />
      @if (session.can('manage')) {
        <div class="row">
          <button
            matButton="outlined"
            type="button"
            disabledInteractive
            [disabled]="submission.isBusy()"
            (click)="test()"
          >
            <tw-icon name="test" />{{ t.test }}
          </button>
          <button matButton="outlined" type="button" [disabled]="index.state === 'off'" (click)="rebuild()">
            <tw-icon name="restart" />{{ t.reindex }}
          </button>
        </div>
      }
    }
    <tw-failure [failure]="submission.failure()" />
    @if (tested(); as test) {
      <tw-callout role="status" [tone]="test.ok ? 'good' : 'bad'">
        <strong>{{
          test.ok ? t.works(test.model ?? '', test.dimensions ?? 0, format.duration(test.durationMs)) : t.broken
        }}</strong>
        @if (test.reason) {
          <p lang="en">{{ test.reason }}</p>
        }
      </tw-callout>
    }
  `,
  host: { class: 'card stack' },
})
export class IndexPanel {
  /** A test goes by the form, saved or not. */
  readonly changes = input.required<Partial<Settings>>();
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly live = inject(Live);
  protected readonly session = inject(Session);
  protected readonly submission = new Submission();
  protected readonly tested = linkedSignal<string, ProviderTest | undefined>({
    source: () => JSON.stringify(this.changes()),
    computation: () => undefined,
  });

  protected test(): Promise<void> {
    return this.submission.run(async () => {
      this.tested.set(undefined);
      this.tested.set(await testEmbeddings({ body: this.changes() }));
    });
  }

  protected rebuild(): Promise<void> {
    const question = {
      heading: texts.reindex,
      consequences: [texts.reindexEffect],
      action: texts.reindex,
      isDangerous: false,
    };
    return this.submission.run(async () => (await this.confirmation.ask(question)) && reindexEmbeddings());
  }
}
