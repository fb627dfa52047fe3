import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import { RouterLink } from '@angular/router';
import { listCalls } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { Code } from '../../kit/code';
import { endpointLabel } from '../../kit/endpoint-label';
import { InfoDialog } from '../../kit/info-dialog';
import { LoadState } from '../../kit/load-state';
import { Outcome } from '../../kit/outcome';
import { texts } from './activity.texts';
import { readRow, type RowAddress } from './open-row';
import { outcomeCauses } from './outcome-causes.texts';

@Component({
  selector: 'tw-call-dialog',
  imports: [Code, InfoDialog, LoadState, Outcome, RouterLink],
  template: `
    <tw-info-dialog [heading]="stored.value()?.name || t.call">
      <tw-load-state [of]="stored" />
      @if (stored.value(); as call) {
        <dl class="facts">
          <dt>{{ t.outcome }}</dt>
          <dd>
            <tw-outcome [outcome]="call.outcome" />
            @if (call.outcome !== 'ok') {
              <p class="hint">{{ causes[call.outcome] }}</p>
            }
          </dd>
          @if (call.errorCode !== null) {
            <dt>{{ t.errorCode }}</dt>
            <dd class="mono">{{ call.errorCode }}</dd>
          }
          <dt>{{ t.time }}</dt>
          <dd>{{ format.moment(call.at) }}</dd>
          <dt>{{ t.duration }}</dt>
          <dd>{{ format.duration(call.durationMs) }}</dd>
          <dt>{{ t.kind }}</dt>
          <dd>{{ t.callKinds[call.kind] }}</dd>
          <dt>{{ t.caller }}</dt>
          <dd>{{ call.principalName }}</dd>
          <dt>{{ t.user }}</dt>
          <dd>{{ call.username ?? '–' }}</dd>
          <dt>{{ t.endpoint }}</dt>
          <dd class="mono">{{ endpointLabel(call.endpoint) }}</dd>
          <dt>{{ t.server }}</dt>
          <dd>
            @if (call.serverId; as id) {
              <a [routerLink]="['/servers', id]">{{ call.serverName }}</a>
            } @else {
              –
            }
          </dd>
          <dt>{{ t.instance }}</dt>
          <dd>{{ call.instanceId ?? '–' }}</dd>
        </dl>
        @if (mayReadPayloads) {
          @for (part of parts; track part) {
            @if (call[part]; as text) {
              <div>
                <span class="label">{{ t[part] }}</span>
                <tw-code [label]="t[part]" [text]="text" />
              </div>
            }
          }
          @if (!call.request && !call.response) {
            <p class="muted small">{{ t.noPayloads }}</p>
          }
        }
      }
    </tw-info-dialog>
  `,
})
export class CallDialog {
  readonly data = inject<RowAddress>(MAT_DIALOG_DATA);
  protected readonly mayReadPayloads = inject(Session).can('manage');
  protected readonly t = texts;
  protected readonly causes = outcomeCauses;
  protected readonly format = format;
  protected readonly endpointLabel = endpointLabel;
  protected readonly parts = ['request', 'response'] as const;
  protected readonly stored = load((signal) =>
    readRow(this.data, (query) => listCalls({ query: { ...query, payloads: this.mayReadPayloads }, signal })),
  );
}
