import { Injectable } from '@nestjs/common';
import { Logger } from '@toolway/environment';
import { toJsonText, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import { SearchService } from '@toolway/search';
import { Supervisor } from '@toolway/supervision';
import type { View } from '@toolway/view';
import { z } from 'zod';
import { Arrivals } from '../arrivals.ts';
import type { Context } from '../context.ts';
import { clipped } from '../errors.ts';
import { readArguments } from './arguments.ts';
import { textResult, type MetaTool } from './meta-tool.ts';
import { summaryOf } from './tool-summary.ts';

const DEFAULT_LIMIT = 10;
const MAX_LIMIT = 100;
const MAX_NAMED_SERVERS = 50;
const NO_MATCH = 'No tool fits. Try other words, or search for the name of a server to see its tools.';

const argumentsSchema = z.object({
  query: z.string('must be text').trim().min(1, 'must say what you want to do'),
  limit: z.coerce.number('must be a number').nullish(),
});

@Injectable()
export class SearchToolsTool implements MetaTool {
  readonly name = 'search_tools';

  constructor(
    private readonly search: SearchService,
    private readonly arrivals: Arrivals,
    private readonly supervisor: Supervisor,
    private readonly logger: Logger,
  ) {}

  describe({ servers }: View): JsonObject {
    const names = servers.slice(0, MAX_NAMED_SERVERS).map(({ name }) => name);
    if (servers.length > names.length) names.push(`${servers.length - names.length} more`);
    return {
      description: `Find tools for a task, then run one with call_tool. Servers: ${names.join(', ') || 'none'}.`,
      inputSchema: {
        type: 'object',
        properties: {
          query: { type: 'string', description: 'What you want to do, or the name of a tool.' },
          limit: { type: 'integer', default: DEFAULT_LIMIT },
        },
        required: ['query'],
      },
      annotations: { readOnlyHint: true },
    };
  }

  async run(context: Context, args: Payload): Promise<Reply> {
    const { query, limit } = readArguments(argumentsSchema, args);
    const view = await this.arrivals.settledView(context, 'tools');
    const { hits, mode, reason } = await this.search.search(
      view,
      query,
      Math.min(Math.max(Math.floor(limit ?? DEFAULT_LIMIT), 1), MAX_LIMIT),
    );

    const { session } = context;
    if (session) session.searches++;
    const found = hits.slice(0, DEFAULT_LIMIT).map(({ entry }) => entry.name);
    this.logger.debug({ session: session?.label, query: clipped(query), found }, 'Searched');

    const tools = hits.map(({ entry, similarity }) => summaryOf(entry, similarity));
    const metadata = {
      query: clipped(query),
      totalResults: hits.length,
      mode,
      reason,
      unavailableServers: this.unavailableIn(view),
      hint: hits.length === 0 ? NO_MATCH : undefined,
    };
    return textResult(`{"tools":[${tools.join()}],"metadata":${toJsonText(metadata)}}`);
  }

  /** Their tools may be missing from the results, or fail when called. The causes are for admins alone. */
  private unavailableIn({ servers }: View): Record<string, 'starting' | 'down'> | undefined {
    const states = servers.flatMap(({ id, name }) => {
      const { state, cause } = this.supervisor.statusOf(id);
      return state === 'ready' ? [] : [[name, state === 'starting' && !cause ? 'starting' : 'down'] as const];
    });
    return states.length > 0 ? Object.fromEntries(states.slice(0, MAX_NAMED_SERVERS)) : undefined;
  }
}
