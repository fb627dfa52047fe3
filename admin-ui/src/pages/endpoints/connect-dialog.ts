import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import type { Endpoint } from '../../api';
import { ConnectGuide } from '../../kit/connect-guide';
import { endpointLabel } from '../../kit/endpoint-label';
import { InfoDialog } from '../../kit/info-dialog';
import { texts } from './endpoints.texts';

@Component({
  selector: 'tw-connect-dialog',
  imports: [ConnectGuide, InfoDialog],
  template: '<tw-info-dialog [heading]="t.connectTo(label)"><tw-connect-guide [endpoint]="data" /></tw-info-dialog>',
})
export class ConnectDialog {
  readonly data = inject<Endpoint>(MAT_DIALOG_DATA);
  protected readonly t = texts;
  protected readonly label = endpointLabel(this.data.path);
}
