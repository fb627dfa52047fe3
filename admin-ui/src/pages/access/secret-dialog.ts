import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import type { Key } from '../../api';
import { Callout } from '../../kit/callout';
import { Code } from '../../kit/code';
import type { Dialogs } from '../../kit/dialogs';
import { InfoDialog } from '../../kit/info-dialog';
import { KeyUsage } from '../../kit/key-usage';
import { accessTexts } from './access.texts';

/** Shows a token for the only time. */
@Component({
  selector: 'tw-secret-dialog',
  imports: [Callout, Code, InfoDialog, KeyUsage],
  template: `
    <tw-info-dialog [heading]="data.heading" [action]="t.done">
      <tw-callout tone="warn">{{ t.once }}</tw-callout>
      <tw-code [label]="data.key ? t.key : t.apiToken" [text]="data.token ?? ''" />
      @if (data.key; as key) {
        <tw-key-usage [key]="key" />
      }
    </tw-info-dialog>
  `,
})
export class SecretDialog {
  readonly data = inject<{ heading: string; token: string | undefined; key?: Key }>(MAT_DIALOG_DATA);
  protected readonly t = accessTexts;
}

/** Only its button closes it: not Escape, a stray click or the browser's Back. */
export const showOnce = (dialogs: Dialogs, data: SecretDialog['data']): Promise<undefined> =>
  dialogs.open(SecretDialog, data, 640, { disableClose: true, closeOnNavigation: false });
