import { Injectable } from '@nestjs/common';
import { Counters } from '@toolway/activity';
import { Refusals } from '@toolway/auth';
import { Inbox, SessionsService } from '@toolway/mcp-transport';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { byLabel, counter, gauge, histogram, type Family } from './family.ts';

/** What clients ask, and how it goes. No label holds anything that a client chose. */
@Injectable()
export class TrafficMetrics {
  constructor(
    private readonly counters: Counters,
    private readonly servers: ServersService,
    private readonly refusals: Refusals,
    private readonly inbox: Inbox,
    private readonly sessions: SessionsService,
    private readonly settings: SettingsService,
  ) {}

  read(): Family[] {
    return [...this.calls(), ...this.requests(), ...this.clients(), ...this.searches()];
  }

  /** Every series is there from the start, since `increase` misses the first count of one that is not. */
  private calls(): Family[] {
    const { counters } = this;
    const servers = this.servers.current.map(({ id, name }) => [{ server: name }, counters.callsOf(id)] as const);
    const all = [...servers, [{ server: '' }, counters.callsOf(undefined)] as const];
    return [
      counter(
        'toolway_calls_total',
        "Calls that have ended. The hub's own tools and refused calls have no server.",
        all.flatMap(([labels, { outcomes }]) => byLabel('outcome', outcomes, labels)),
      ),
      histogram(
        'toolway_call_duration_seconds',
        'Duration of the calls that reached an instance.',
        servers.map(([labels, { durations }]) => [labels, durations]),
      ),
    ];
  }

  private requests(): Family[] {
    const { replies, otherReplies } = this.counters;
    return [
      counter(
        'toolway_mcp_requests_total',
        'MCP requests that were answered, with a result or a JSON-RPC error.',
        [...replies, ['other', otherReplies] as const].flatMap(([method, kinds]) =>
          byLabel('reply', kinds, { method }),
        ),
      ),
      gauge('toolway_mcp_requests_in_flight', 'MCP requests that are not answered yet.', this.inbox.openCount),
      counter(
        'toolway_http_errors_total',
        'HTTP requests that were turned away or failed, by error code.',
        Object.entries(this.refusals.counts).flatMap(([surface, codes]) => byLabel('code', codes, { surface })),
      ),
    ];
  }

  private clients(): Family[] {
    const sessions = { http: 0, sse: 0, listen: 0 };
    for (const { transport } of this.sessions.all) sessions[transport]++;
    return [
      gauge('toolway_sessions', 'Sessions that this replica holds.', byLabel('transport', sessions)),
      gauge('toolway_sessions_limit', 'The setting limits.sessions.', this.settings.current['limits.sessions']),
    ];
  }

  private searches(): Family[] {
    const modes = Object.entries(this.counters.searches);
    return [
      counter(
        'toolway_searches_total',
        'Searches by search_tools. A lexical one had no embeddings to use.',
        modes.flatMap(([mode, { found, empty }]) => byLabel('result', { found, empty }, { mode })),
      ),
      histogram(
        'toolway_search_duration_seconds',
        'Duration of searches, with the embedding of the query.',
        modes.map(([mode, { durations }]) => [{ mode }, durations]),
      ),
    ];
  }
}
