import { Injectable } from '@nestjs/common';
import type { Account, Principal } from '@toolway/access';
import type { Page } from '@toolway/rest';
import { SearchService, textsOf } from '@toolway/search';
import { ViewsService } from '@toolway/view';
import type { z } from 'zod';
import type { CatalogQuery, SearchQuery, searchSchema } from './catalog.schema.ts';
import { pageOfEntries, shownEntry } from './entries.ts';
import { endpointOf, viewerOf } from './viewer.ts';

@Injectable()
export class CatalogReader {
  constructor(
    private readonly views: ViewsService,
    private readonly ranking: SearchService,
  ) {}

  list(principal: Principal, { endpoint, kind, server, ...query }: CatalogQuery): Page<object> {
    const entries = this.views.of(endpointOf(this.views, endpoint), principal).list(kind);
    return pageOfEntries(
      entries.filter((entry) => server === undefined || [entry.server.id, entry.server.name].includes(server)),
      query,
    );
  }

  async search(account: Account, { q, endpoint, limit }: SearchQuery): Promise<z.output<typeof searchSchema>> {
    const view = this.views.of(endpointOf(this.views, endpoint), viewerOf(account));
    const { hits, mode, reason } = await this.ranking.search(view, q, limit);
    const items = hits.map(({ entry, similarity, parts }) => ({
      ...shownEntry(entry),
      ...textsOf(view, entry),
      score: similarity,
      lexicalScore: parts().lexical,
      semanticScore: parts().semantic ?? null,
    }));
    return { mode, reason, items };
  }
}
