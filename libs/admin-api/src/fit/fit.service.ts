import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { StatisticsService } from '@toolway/activity';
import { instructionsOf, ListSizes, ToolsService } from '@toolway/dispatch';
import { parseJson } from '@toolway/protocol';
import { pageOf, type Page } from '@toolway/rest';
import { SearchService } from '@toolway/search';
import { ViewsService } from '@toolway/view';
import { pageOfEntries, shownEntry } from '../catalog/entries.ts';
import { endpointOf, OBSERVER, viewerOf } from '../catalog/viewer.ts';
import { LIMITS } from './client-limits.ts';
import { checksOf, type Listed } from './fit-checks.ts';
import type { Fit, FitQuery, LookalikesQuery, UnusedQuery } from './fit.schema.ts';

const DAY_MS = 86_400_000;

/** How well an endpoint serves a client and its model. */
@Injectable()
export class FitService {
  constructor(
    private readonly views: ViewsService,
    private readonly tools: ToolsService,
    private readonly sizes: ListSizes,
    private readonly search: SearchService,
    private readonly statistics: StatisticsService,
  ) {}

  fit(account: Account, query: FitQuery): Fit {
    const view = this.views.of(this.views.endpointAt(query.endpoint), viewerOf(account));
    const own = this.tools.definitions(view).map((text) => parseJson(text) as Listed['tools'][number]);
    const tools = [...own, ...view.listed.map(({ definition, name }) => ({ ...definition, name }))];
    const { tokens } = this.sizes.of(view);
    const limits = LIMITS[query.client];
    const checks = checksOf({ tools, tokens, instructions: instructionsOf(view) ?? '' }, limits ?? {}, query);
    return {
      fits: checks.every(({ passed }) => passed),
      hasKnownLimits: limits !== undefined,
      tools: tools.length,
      tokens,
      checks,
    };
  }

  async lookalikes({ endpoint, ...query }: LookalikesQuery): Promise<Page<object>> {
    const sets = await this.search.lookalikes(this.views.of(endpointOf(this.views, endpoint), OBSERVER));
    return pageOf(sets, query, {
      orders: { size: ({ length }) => length },
      idOf: ([first]) => first?.name ?? '',
      textOf: (entries) => entries.map(({ name }) => name).join(' '),
      show: (entries) => ({ tools: entries.map(shownEntry) }),
    });
  }

  async unused({ endpoint, days, ...query }: UnusedQuery): Promise<Page<object>> {
    const tools = this.views.of(endpointOf(this.views, endpoint), OBSERVER).list('tools');
    const wasCalled = await this.statistics.toolsCalledSince(new Date(Date.now() - days * DAY_MS));
    return pageOfEntries(
      tools.filter(({ server, key }) => !wasCalled(server.id, key)),
      query,
    );
  }
}
