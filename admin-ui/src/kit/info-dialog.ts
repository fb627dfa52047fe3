import { Component, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MatDialogModule } from '@angular/material/dialog';
import { words } from '../core/texts';

/** The frame of a dialog that only shows something. */
@Component({
  selector: 'tw-info-dialog',
  imports: [MatButton, MatDialogModule],
  template: `
    <h2 mat-dialog-title>{{ heading() }}</h2>
    <mat-dialog-content class="stack" tabindex="0"><ng-content /></mat-dialog-content>
    <mat-dialog-actions>
      <button matButton="outlined" type="button" mat-dialog-close cdkFocusInitial>{{ action() ?? t.close }}</button>
    </mat-dialog-actions>
  `,
})
export class InfoDialog {
  readonly heading = input.required<string>();
  readonly action = input<string>();
  protected readonly t = words;
}
