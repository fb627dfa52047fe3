import { inject, Injectable } from '@angular/core';
import { MatSnackBar } from '@angular/material/snack-bar';
import { Failure } from '../core/failure';
import { failureTexts } from '../core/failure.texts';
import { Live } from '../core/live';
import { words } from '../core/texts';
import { detailOf } from './failure-note';

const DONE_MS = 4000;

/** Tells the outcome of what has no form to show it in. */
@Injectable({ providedIn: 'root' })
export class Notices {
  private readonly bar = inject(MatSnackBar);
  private readonly live = inject(Live);

  done(text: string): void {
    this.bar.open(text, undefined, { duration: DONE_MS });
  }

  /** A failure stays until it is dismissed. Work that gives `false` was called off, and is not reported. */
  async attempt(work: () => Promise<unknown>, doneText?: string): Promise<boolean> {
    try {
      if ((await work()) === false) return false;
      if (doneText) this.done(doneText);
      return true;
    } catch (error) {
      const failure = Failure.of(error);
      this.bar.open(`${failureTexts[failure.code]} ${detailOf(failure)}`, words.close, { politeness: 'assertive' });
      return false;
    } finally {
      this.live.changed();
    }
  }
}
