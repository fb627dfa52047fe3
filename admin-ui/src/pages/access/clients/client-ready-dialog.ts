import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import type { OAuthClient } from '../../../api';
import { Callout } from '../../../kit/callout';
import { Code } from '../../../kit/code';
import { InfoDialog } from '../../../kit/info-dialog';
import { texts } from './clients.texts';

/** Shows a client's secret for the only time. */
@Component({
  selector: 'tw-client-ready-dialog',
  imports: [Callout, Code, InfoDialog],
  template: `
    <tw-info-dialog [heading]="t.ready(data.name)" [action]="t.done">
      <div>
        <span class="label">{{ t.clientId }}</span>
        <tw-code [label]="t.clientId" [text]="data.id" />
      </div>
      @if (data.secret; as secret) {
        <div>
          <span class="label">{{ t.clientSecret }}</span>
          <tw-code [label]="t.clientSecret" [text]="secret" />
        </div>
        <tw-callout tone="warn">{{ t.once }}</tw-callout>
      }
    </tw-info-dialog>
  `,
})
export class ClientReadyDialog {
  readonly data = inject<OAuthClient>(MAT_DIALOG_DATA);
  protected readonly t = texts;
}
