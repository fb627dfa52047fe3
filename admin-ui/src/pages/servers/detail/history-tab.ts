import { Component, inject } from '@angular/core';
import { listVersions, type Version } from '../../../api';
import { paged } from '../../../core/paged';
import { urlState } from '../../../core/url-state';
import { Empty } from '../../../kit/empty';
import { Filter } from '../../../kit/filter';
import { optionsOf } from '../../../kit/forms/select';
import { List } from '../../../kit/list';
import { Search } from '../../../kit/search';
import { texts } from '../../review/review.texts';
import { VersionList } from '../../review/version-list';
import { ServerPage } from './server-page';

const STATES = Object.keys(texts.states) as Version['state'][];
const KINDS = Object.keys(texts.versionKinds) as Version['kind'][];

/** Each wording that a server has had, or that one of its tools or prompts has. */
@Component({
  selector: 'tw-history-tab',
  imports: [Empty, Filter, List, Search, VersionList],
  template: `
    @if (url.get('name'); as name) {
      <div class="row spread">
        <h2>{{ t.historyOf(name) }}</h2>
        <button type="button" class="link" (click)="url.clear()">{{ t.wholeHistory }}</button>
      </div>
    } @else {
      <div class="filters">
        <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
        <tw-filter
          [label]="t.state"
          [options]="optionsOf(t.states)"
          [value]="url.get('state')"
          (valueChange)="url.set({ state: $event })"
        />
      </div>
    }
    <tw-list class="card flush" [of]="versions" [filters]="url">
      <tw-version-list [versions]="versions.items()" [namesServers]="false" />
      <tw-empty icon="history" [heading]="t.noVersions" [hint]="t.noVersionsHint" />
    </tw-list>
  `,
  host: { class: 'stack' },
})
export default class HistoryTab {
  private readonly page = inject(ServerPage);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly url = urlState('q', 'state', 'kind', 'name');

  protected readonly versions = paged(
    (page, signal) => {
      const [state, kind] = [this.url.oneOf('state', STATES), this.url.oneOf('kind', KINDS)];
      const filters = { server: this.page.id(), q: this.url.get('q'), name: this.url.get('name'), state, kind };
      return listVersions({ query: { ...page, ...filters }, signal });
    },
    'change',
    'server',
  );
}
