import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA, MatDialogRef } from '@angular/material/dialog';
import { RouterLink } from '@angular/router';
import { listCalls, type Call } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { Code } from '../../kit/code';
import { endpointLabel } from '../../kit/endpoint-label';
import { InfoDialog } from '../../kit/info-dialog';
import { LoadState } from '../../kit/load-state';
import { Outcome } from '../../kit/outcome';
import { texts } from './activity.texts';
import { outcomeCauses } from './outcome-causes.texts';

const PAYLOADS_PER_PAGE = 100;

/** No route reads one call, so it is looked for among those of its millisecond. */
async function withPayloads({ id, at, outcome }: Call, signal: AbortSignal): Promise<Partial<Call>> {
  const query = {
    from: at,
    to: new Date(Date.parse(at) + 1).toISOString(),
    outcome,
    payloads: true,
    limit: PAYLOADS_PER_PAGE,
  };
  return (await listCalls({ query, signal })).items.find((call) => call.id === id) ?? {};
}

@Component({
  selector: 'tw-call-dialog',
  imports: [Code, InfoDialog, LoadState, Outcome, RouterLink],
  template: `
    <tw-info-dialog [heading]="data.name || t.call">
      <dl class="facts">
        <dt>{{ t.outcome }}</dt>
        <dd>
          <tw-outcome [outcome]="data.outcome" />
          @if (data.outcome !== 'ok') {
            <p class="hint">{{ causes[data.outcome] }}</p>
          }
        </dd>
        @if (data.errorCode !== null) {
          <dt>{{ t.errorCode }}</dt>
          <dd class="mono">{{ data.errorCode }}</dd>
        }
        <dt>{{ t.time }}</dt>
        <dd>{{ format.moment(data.at) }}</dd>
        <dt>{{ t.duration }}</dt>
        <dd>{{ format.duration(data.durationMs) }}</dd>
        <dt>{{ t.kind }}</dt>
        <dd>{{ t.callKinds[data.kind] }}</dd>
        <dt>{{ t.caller }}</dt>
        <dd>{{ data.principalName }}</dd>
        <dt>{{ t.user }}</dt>
        <dd>{{ data.username ?? '–' }}</dd>
        <dt>{{ t.endpoint }}</dt>
        <dd class="mono">{{ endpointLabel(data.endpoint) }}</dd>
        <dt>{{ t.server }}</dt>
        <dd>
          @if (data.serverId; as id) {
            <a [routerLink]="['/servers', id]" (click)="dialog.close()">{{ data.serverName }}</a>
          } @else {
            –
          }
        </dd>
        <dt>{{ t.instance }}</dt>
        <dd>{{ data.instanceId ?? '–' }}</dd>
      </dl>
      <tw-load-state [of]="stored" />
      @if (stored.value(); as payloads) {
        @for (part of parts; track part) {
          @if (payloads[part]; as text) {
            <div>
              <span class="label">{{ t[part] }}</span>
              <tw-code [label]="t[part]" [text]="text" />
            </div>
          }
        }
        @if (!payloads.request && !payloads.response) {
          <p class="muted small">{{ t.noPayloads }}</p>
        }
      }
    </tw-info-dialog>
  `,
})
export class CallDialog {
  readonly data = inject<Call>(MAT_DIALOG_DATA);
  readonly dialog = inject<MatDialogRef<unknown, undefined>>(MatDialogRef);
  private readonly mayReadPayloads = inject(Session).can('manage');
  protected readonly t = texts;
  protected readonly causes = outcomeCauses;
  protected readonly format = format;
  protected readonly endpointLabel = endpointLabel;
  protected readonly parts = ['request', 'response'] as const;
  protected readonly stored = load((signal) => (this.mayReadPayloads ? withPayloads(this.data, signal) : undefined));
}
