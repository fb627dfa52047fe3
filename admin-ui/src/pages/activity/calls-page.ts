import { Component, computed } from '@angular/core';
import { exportCalls, listBusiest, listCalls, listKeys, type Call } from '../../api';
import { format } from '../../core/format';
import { allPages } from '../../core/load';
import { paged } from '../../core/paged';
import { startOf } from '../../core/periods';
import { urlState } from '../../core/url-state';
import { Empty } from '../../kit/empty';
import { endpointLabel } from '../../kit/endpoint-label';
import { Filter } from '../../kit/filter';
import { optionsOf } from '../../kit/forms/select';
import { keyLabel, KeyPick } from '../../kit/key-pick';
import { List } from '../../kit/list';
import { Outcome, outcomeTexts } from '../../kit/outcome';
import { PageHeader } from '../../kit/page-header';
import { Pick, type Suggest } from '../../kit/pick';
import { Search } from '../../kit/search';
import { Table } from '../../kit/table';
import { texts } from './activity.texts';
import { CallDialog } from './call-dialog';
import { LogActions, type ExportFormat } from './log-actions';
import { rowOpener } from './open-row';
import { PeriodFilter, rangeOf } from './period-filter';

const OUTCOMES = ['failed', ...Object.keys(outcomeTexts.outcomes)] as ('failed' | Call['outcome'])[];

/** Those that have calls, which may since have been deleted, and which an operator cannot list otherwise. */
const seenInCalls =
  (by: 'server' | 'tool' | 'user'): Suggest =>
  async (query, signal) => {
    const { items } = await listBusiest({ query: { ...query, by, from: startOf('month') }, signal });
    const names = items.map(({ id, name }) => (by === 'tool' ? id.slice(id.indexOf('/') + 1) : name));
    return [...new Set([...names, query.q ?? ''])].filter(Boolean).map((name) => ({ value: name, label: name }));
  };

/** By id, as several owners may use one name. Where the owner is not known, the id tells them apart. */
const keysInCalls: Suggest = async (query, signal) => {
  const [{ items }, known] = await Promise.all([
    listBusiest({ query: { ...query, by: 'key', from: startOf('month') }, signal }),
    allPages((page) => listKeys({ query: { ...page, q: query.q }, signal })),
  ]);
  const owners = new Map(known.map(({ id, owner }) => [id, owner ?? '']));
  const seen = items.map(({ id, name }) => ({ value: id, label: name, hint: owners.get(id) ?? id.slice(0, 8) }));
  // The log may reach back further than a month.
  return query.q && !items.some(({ name }) => name === query.q) ? [...seen, { value: query.q, label: query.q }] : seen;
};

@Component({
  selector: 'tw-calls-page',
  imports: [Empty, Filter, KeyPick, List, LogActions, Outcome, PageHeader, PeriodFilter, Pick, Search, Table],
  templateUrl: 'calls-page.html',
  host: { class: 'stack' },
})
export default class CallsPage {
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly endpointLabel = endpointLabel;
  protected readonly suggest = {
    servers: seenInCalls('server'),
    tools: seenInCalls('tool'),
    keys: keysInCalls,
    users: seenInCalls('user'),
  };
  protected readonly url = urlState('q', 'period', 'from', 'to', 'outcome', 'server', 'tool', 'key', 'user');
  protected readonly outcomes = computed(() => optionsOf({ failed: texts.anyFailure, ...outcomeTexts.outcomes }));
  protected readonly calls = paged((page, signal) => listCalls({ query: { ...page, ...this.filters() }, signal }));
  protected readonly keyName = computed(() => {
    const call = this.calls.items().find(({ principalId }) => principalId === this.url.get('key'));
    return call && keyLabel(call.principalName, call.username);
  });
  protected readonly open = rowOpener(CallDialog, 640);
  protected readonly read = (as: ExportFormat) =>
    exportCalls({ query: { ...this.filters(), format: as }, parseAs: 'blob' });

  private filters() {
    const { url } = this;
    const names = { server: url.get('server'), tool: url.get('tool'), key: url.get('key'), user: url.get('user') };
    return { ...names, ...rangeOf(url), q: url.get('q'), outcome: url.oneOf('outcome', OUTCOMES) };
  }
}
