import { Component, inject, input, output } from '@angular/core';
import type { AbstractControl } from '@angular/forms';
import { MatButton } from '@angular/material/button';
import { MatDialogModule, MatDialogRef } from '@angular/material/dialog';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { filter, merge } from 'rxjs';
import { keepDraft } from '../../core/drafts';
import { words } from '../../core/texts';
import { FailureNote } from '../failure-note';
import type { Submission } from './submission';

/** The frame of a dialog that holds a form. A stray click outside it does not throw away what was typed. */
@Component({
  selector: 'tw-form-dialog',
  imports: [FailureNote, MatButton, MatDialogModule],
  template: `
    <form novalidate (submit)="$event.preventDefault(); send.emit()">
      <h2 mat-dialog-title>{{ heading() }}</h2>
      <mat-dialog-content class="stack">
        <ng-content />
        <tw-failure [failure]="submission().failure()" />
      </mat-dialog-content>
      <mat-dialog-actions>
        <button
          matButton="outlined"
          type="button"
          disabledInteractive
          [disabled]="submission().isBusy()"
          (click)="cancel()"
        >
          {{ t.cancel }}
        </button>
        <button matButton="filled" type="submit" disabledInteractive [disabled]="submission().isBusy()">
          {{ action() ?? t.save }}
        </button>
      </mat-dialog-actions>
    </form>
  `,
})
export class FormDialog {
  readonly heading = input.required<string>();
  readonly form = input.required<AbstractControl>();
  readonly submission = input.required<Submission>();
  readonly action = input<string>();
  readonly send = output();
  protected readonly t = words;
  protected readonly dialog = inject<MatDialogRef<unknown>>(MatDialogRef);

  constructor() {
    keepDraft(() => this.form().dirty);
    this.dialog.disableClose = true;
    merge(
      this.dialog.backdropClick().pipe(filter(() => this.form().pristine)),
      this.dialog.keydownEvents().pipe(filter(({ key }) => key === 'Escape')),
    )
      .pipe(takeUntilDestroyed())
      .subscribe(() => this.cancel());
  }

  /** A request that is under way is carried out, and its answer may be a token that is given only once. */
  protected cancel(): void {
    if (!this.submission().isBusy()) this.dialog.close();
  }
}
