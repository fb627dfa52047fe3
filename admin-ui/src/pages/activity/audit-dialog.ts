import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import type { AuditEntry } from '../../api';
import { format } from '../../core/format';
import { InfoDialog } from '../../kit/info-dialog';
import { Table } from '../../kit/table';
import { texts } from './activity.texts';
import { actionLabel } from './audit-actions';
import { differencesOf } from './differences';

@Component({
  selector: 'tw-audit-dialog',
  imports: [InfoDialog, Table],
  template: `
    <tw-info-dialog [heading]="actionLabel(data.action)">
      <dl class="facts">
        <dt>{{ t.target }}</dt>
        <dd>{{ data.targetName || '–' }}</dd>
        <dt>{{ t.actor }}</dt>
        <dd>{{ data.actorName }} {{ data.actorTokenName ? t.viaToken(data.actorTokenName) : '' }}</dd>
        <dt>{{ t.source }}</dt>
        <dd>{{ data.source ?? '–' }}</dd>
        <dt>{{ t.time }}</dt>
        <dd>{{ format.moment(data.at) }}</dd>
        <dt>{{ t.action }}</dt>
        <dd>
          <code>{{ data.action }}</code> {{ data.count > 1 ? t.times(data.count) : '' }}
        </dd>
      </dl>
      @if (differences.length) {
        <table twTable [attr.aria-label]="t.changed">
          <thead>
            <tr>
              <th>{{ t.field }}</th>
              @if (data.before) {
                <th>{{ t.before }}</th>
              }
              @if (data.after) {
                <th>{{ data.before ? t.after : t.value }}</th>
              }
            </tr>
          </thead>
          <tbody class="mono">
            @for (one of differences; track $index) {
              <tr>
                <td>{{ one.field }}</td>
                @if (data.before) {
                  <td class="toned" data-tone="bad">{{ one.before ?? '–' }}</td>
                }
                @if (data.after) {
                  <td [class.toned]="data.before" data-tone="good">{{ one.after ?? '–' }}</td>
                }
              </tr>
            }
          </tbody>
        </table>
      }
    </tw-info-dialog>
  `,
  styles: 'table { table-layout: fixed } .table.table :is(tr, th:first-child, td:first-child) { padding-left: 0 }',
})
export class AuditDialog {
  readonly data = inject<AuditEntry>(MAT_DIALOG_DATA);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly actionLabel = actionLabel;
  protected readonly differences = differencesOf(this.data.before, this.data.after, this.data.changed);
}
