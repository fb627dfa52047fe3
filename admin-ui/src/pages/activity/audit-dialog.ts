import { Component, inject } from '@angular/core';
import { MAT_DIALOG_DATA } from '@angular/material/dialog';
import { listAudit, listGroups, listServers, listUsers } from '../../api';
import { format } from '../../core/format';
import { allPages, load } from '../../core/load';
import { InfoDialog } from '../../kit/info-dialog';
import { LoadState } from '../../kit/load-state';
import { Table } from '../../kit/table';
import { texts } from './activity.texts';
import { actionLabel } from './audit-actions';
import { differencesOf, type Difference } from './differences';
import { readRow, type RowAddress } from './open-row';
import { referentOf, withNames, type Referent } from './references';

/** The names of whatever kinds these refer to, by id. */
async function namesFor(differences: Difference[], signal: AbortSignal): Promise<Map<string, string>> {
  const readers: Record<Referent, () => Promise<{ id: string; name: string }[]>> = {
    server: () => allPages((query) => listServers({ query, signal })),
    group: () => allPages((query) => listGroups({ query, signal })),
    user: async () =>
      (await allPages((query) => listUsers({ query, signal }))).map(({ id, username }) => ({ id, name: username })),
  };
  const kinds = new Set(differences.flatMap((one) => referentOf(one) ?? []));
  const items = await Promise.all([...kinds].map((kind) => readers[kind]()));
  return new Map(items.flat().map(({ id, name }) => [id, name]));
}

@Component({
  selector: 'tw-audit-dialog',
  imports: [InfoDialog, LoadState, Table],
  template: `
    @let entry = stored.value();
    <tw-info-dialog [heading]="entry ? actionLabel(entry.action) : t.audit">
      <tw-load-state [of]="stored" />
      @if (entry) {
        <dl class="facts">
          <dt>{{ t.target }}</dt>
          <dd>{{ entry.targetName || '–' }}</dd>
          <dt>{{ t.actor }}</dt>
          <dd>{{ entry.actorName }} {{ entry.actorTokenName ? t.viaToken(entry.actorTokenName) : '' }}</dd>
          <dt>{{ t.source }}</dt>
          <dd>{{ entry.source ?? '–' }}</dd>
          <dt>{{ t.time }}</dt>
          <dd>{{ format.moment(entry.at) }}</dd>
          <dt>{{ t.action }}</dt>
          <dd>
            <code>{{ entry.action }}</code> {{ entry.count > 1 ? t.times(entry.count) : '' }}
          </dd>
        </dl>
        @if (entry.differences.length) {
          <table twTable [attr.aria-label]="t.changed">
            <thead>
              <tr>
                <th>{{ t.field }}</th>
                @if (entry.before) {
                  <th>{{ t.before }}</th>
                }
                @if (entry.after) {
                  <th>{{ entry.before ? t.after : t.value }}</th>
                }
              </tr>
            </thead>
            <tbody class="mono">
              @for (one of entry.differences; track $index) {
                <tr>
                  <td>{{ one.field }}</td>
                  @if (entry.before) {
                    <td class="toned" data-tone="bad">{{ one.before ?? '–' }}</td>
                  }
                  @if (entry.after) {
                    <td [class.toned]="entry.before" data-tone="good">{{ one.after ?? '–' }}</td>
                  }
                </tr>
              }
            </tbody>
          </table>
          @if (entry.hasNames) {
            <p class="hint">{{ t.byName }}</p>
          }
        }
      }
    </tw-info-dialog>
  `,
  styles: 'table { table-layout: fixed } .table.table :is(tr, th:first-child, td:first-child) { padding-left: 0 }',
})
export class AuditDialog {
  readonly data = inject<RowAddress>(MAT_DIALOG_DATA);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly actionLabel = actionLabel;
  protected readonly stored = load(async (signal) => {
    const entry = await readRow(this.data, (query) => listAudit({ query, signal }));
    const differences = differencesOf(entry.before, entry.after, entry.changed);
    const names = await namesFor(differences, signal);
    return { ...entry, differences: differences.map((one) => withNames(one, names)), hasNames: names.size > 0 };
  });
}
