import { Component, inject } from '@angular/core';
import { listMissedSearches, searchTools } from '../../api';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Ago } from '../../kit/ago';
import { Empty } from '../../kit/empty';
import { endpointLabel, endpointPath } from '../../kit/endpoint-label';
import { LoadState } from '../../kit/load-state';
import { Pick } from '../../kit/pick';
import { Search } from '../../kit/search';
import { suggest } from '../../kit/suggestions';
import { SearchHit } from './search-hit';
import { texts } from './tools.texts';

@Component({
  selector: 'tw-search-trial',
  imports: [Ago, Empty, LoadState, Pick, Search, SearchHit],
  templateUrl: 'search-trial.html',
  host: { class: 'stack' },
  styles: '.filters > tw-search { max-width: none; flex-grow: 6 }',
})
export default class SearchTrial {
  private readonly session = inject(Session);
  protected readonly t = texts;
  protected readonly suggest = suggest;
  protected readonly endpointLabel = endpointLabel;
  protected readonly url = urlState('q', 'endpoint');

  protected readonly result = load((signal) => {
    const q = this.url.get('q')?.trim();
    return q ? searchTools({ query: { q, endpoint: endpointPath(this.url.get('endpoint')) }, signal }) : undefined;
  }, 'change');

  protected readonly missed = load((signal) =>
    this.session.can('manage') ? listMissedSearches({ query: { limit: 10 }, signal }) : undefined,
  );
}
