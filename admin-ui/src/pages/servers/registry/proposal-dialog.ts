import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MAT_DIALOG_DATA, MatDialogModule, MatDialogRef } from '@angular/material/dialog';
import type { RegistryProposal } from '../../../api';
import { Callout } from '../../../kit/callout';
import { Code } from '../../../kit/code';
import { texts } from './registry.texts';

/** What an entry comes to, before anything is stored or run. */
@Component({
  selector: 'tw-proposal-dialog',
  imports: [Callout, Code, MatButton, MatDialogModule],
  template: `
    <h2 mat-dialog-title>{{ t.confirm(data.definition.name) }}</h2>
    <mat-dialog-content class="stack">
      @if (data.command; as command) {
        <div>
          <span class="label">{{ t.command }}</span>
          <tw-code [label]="t.command" [text]="command" />
          <p class="hint">{{ t.commandHint }}</p>
        </div>
      }
      @if (data.url; as url) {
        <div>
          <span class="label">{{ t.address }}</span>
          <tw-code [label]="t.address" [text]="url" />
          <p class="hint">{{ t.addressHint }}</p>
        </div>
      }
      @if (data.warnings.length) {
        <tw-callout tone="warn">
          <strong>{{ t.warnings }}</strong>
          @for (warning of data.warnings; track $index) {
            <p lang="en">{{ warning }}</p>
          }
        </tw-callout>
      }
    </mat-dialog-content>
    <mat-dialog-actions>
      <button matButton="outlined" type="button" cdkFocusInitial (click)="dialog.close()">{{ t.cancel }}</button>
      <button matButton="filled" type="button" (click)="dialog.close(true)">{{ t.addAndStart }}</button>
    </mat-dialog-actions>
  `,
})
export class ProposalDialog {
  readonly data = inject<RegistryProposal>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, true>>(MatDialogRef);
  protected readonly t = texts;
}
