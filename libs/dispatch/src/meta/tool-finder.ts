import { Injectable } from '@nestjs/common';
import { Counters, MissedSearches } from '@toolway/activity';
import { Logger } from '@toolway/environment';
import { SearchService, type SearchResult } from '@toolway/search';
import { Supervisor } from '@toolway/supervision';
import { idsOf } from '@toolway/tracing';
import type { View } from '@toolway/view';
import type { Context } from '../context.ts';
import { clipped } from '../errors.ts';
import { MAX_NAMED_SERVERS } from './server-names.ts';

const MAX_LOGGED_HITS = 10;

/** What `search_tools` does, in either mode. */
@Injectable()
export class ToolFinder {
  constructor(
    private readonly search: SearchService,
    private readonly supervisor: Supervisor,
    private readonly missed: MissedSearches,
    private readonly counters: Counters,
    private readonly logger: Logger,
  ) {}

  async find(context: Context, view: View, query: string, limit: number): Promise<SearchResult> {
    const { session, principal, endpoint } = context;
    const began = performance.now();
    const result = await this.search.search(view, query, limit);
    this.counters.countSearch(result.mode, result.hits.length > 0, performance.now() - began);
    if (session) session.searches++;
    if (result.hits.length === 0) this.missed.record(principal, endpoint.path, clipped(query));
    const found = result.hits.slice(0, MAX_LOGGED_HITS).map(({ entry }) => entry.name);
    this.logger.debug({ ...idsOf(context), session: session?.label, query: clipped(query), found }, 'Searched');
    return result;
  }

  /** Their tools may be missing from the results, or fail when called. The causes are for admins alone. */
  unavailableIn({ servers }: View): Record<string, 'starting' | 'down'> | undefined {
    const states = servers.flatMap(({ id, name }) => {
      const availability = this.supervisor.availabilityOf(id);
      return availability === 'up' ? [] : [[name, availability] as const];
    });
    return states.length > 0 ? Object.fromEntries(states.slice(0, MAX_NAMED_SERVERS)) : undefined;
  }
}
