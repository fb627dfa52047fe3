import { Component, inject, input, output } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { Places } from '../../core/places';
import { defineTexts } from '../../core/texts';
import { FailureNote } from '../failure-note';
import type { Submission } from './submission';

const texts = defineTexts(
  { loadTheirs: 'Load their version, and drop my changes' },
  { loadTheirs: '载入对方的版本，并放弃我的更改' },
);

/** The foot of a form that fills a page: why it was refused, and its buttons. Its content is further buttons. */
@Component({
  selector: 'tw-editor-actions',
  imports: [FailureNote, MatButton, RouterLink],
  template: `
    @let failure = submission().failure;
    <tw-failure [failure]="failure()">
      @if (failure()?.code === 'precondition_failed') {
        <button type="button" class="link strong" (click)="loadTheirs.emit(); failure.set(undefined)">
          {{ t.loadTheirs }}
        </button>
      }
    </tw-failure>
    <div class="form-actions">
      <button matButton="filled" type="submit" disabledInteractive [disabled]="submission().isBusy()">
        {{ action() ?? t.save }}
      </button>
      <ng-content />
      <a matButton [routerLink]="places.asLeft(back())">{{ t.cancel }}</a>
      <ng-content select="[role=status]" />
    </div>
  `,
  styles: ':host { display: contents }',
})
export class EditorActions {
  readonly submission = input.required<Submission>();
  /** Where Cancel leads. */
  readonly back = input.required<string>();
  readonly action = input<string>();
  readonly loadTheirs = output();
  protected readonly t = texts;
  protected readonly places = inject(Places);
}
