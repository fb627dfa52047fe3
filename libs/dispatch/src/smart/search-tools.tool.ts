import { Injectable } from '@nestjs/common';
import { toJsonText, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import { descriptionOf, type SearchResult } from '@toolway/search';
import type { Server } from '@toolway/servers';
import type { Entry, View } from '@toolway/view';
import { z } from 'zod';
import { Arrivals } from '../arrivals.ts';
import type { Context } from '../context.ts';
import { clipped, invalidParams } from '../errors.ts';
import { describeMissing, readArguments } from '../meta/arguments.ts';
import { inputOf, READ_ONLY, textResult, type MetaTool } from '../meta/meta-tool.ts';
import { serverNamed, serverNames } from '../meta/server-names.ts';
import { shortened } from '../meta/shortened.ts';
import { ToolFinder } from '../meta/tool-finder.ts';
import { summaryOf } from './tool-summary.ts';

const DEFAULT_LIMIT = 10;
const MAX_LIMIT = 100;
const MAX_SERVER_DESCRIPTION = 200;

const argumentsSchema = z.object({
  query: z.string('must be text').trim().nullish(),
  serverName: z.string('must be the name of a server').nullish(),
  limit: z.coerce.number('must be a number').nullish(),
  offset: z.coerce.number('must be a number').nullish(),
});

const isProgressive = ({ snapshot }: View): boolean => snapshot.settings['smartRouting.progressiveDisclosure'];

function nothingFits(mode: SearchResult['mode'], server: Server | undefined): string {
  const none = `No tool ${server ? `of "${server.name}" ` : ''}fits`;
  const next = server
    ? 'Leave out query to see its tools, or serverName to search every server.'
    : 'Try other words, or give serverName and no query to see the tools of one server.';
  return mode === 'hybrid'
    ? `${none}. ${next}`
    : `${none} these words, and search by meaning is not available. ${next}`;
}

/** An agent that is told only that nothing fits gives up, though the tool may be there in a moment. */
function hintFor(none: string | undefined, starting: readonly string[]): string | undefined {
  if (starting.length === 0) return none;
  return `${none ? 'No tool fits yet. ' : ''}Still starting: ${starting.join(', ')}. Search again in a few seconds.`;
}

@Injectable()
export class SearchToolsTool implements MetaTool {
  readonly name = 'search_tools';

  constructor(
    private readonly finder: ToolFinder,
    private readonly arrivals: Arrivals,
  ) {}

  describe(view: View): JsonObject {
    const isFull = view.snapshot.settings['smartRouting.serverDescriptionMode'] === 'full';
    const nameOf = (server: Server): string => {
      const description = isFull ? shortened(descriptionOf(view, server), MAX_SERVER_DESCRIPTION) : '';
      return description ? `${server.name} (${description})` : server.name;
    };
    const next = isProgressive(view) ? "read one's schema with describe_tool and run it" : 'run one';
    const properties = {
      query: { type: 'string', description: 'What you want to do.' },
      serverName: { type: 'string', description: 'Only this server. With no query, lists its tools.' },
      limit: { type: 'integer', default: DEFAULT_LIMIT },
      offset: { type: 'integer' },
    };
    return {
      description: `Find tools for a task, then ${next} with call_tool. Servers: ${serverNames(view.servers, nameOf)}.`,
      ...inputOf(properties),
      ...READ_ONLY,
    };
  }

  async run(context: Context, args: Payload): Promise<Reply> {
    const { query, serverName, ...page } = readArguments(argumentsSchema, args);
    if (!query && !serverName) {
      const advice = 'Say in it what you want to do, or give "serverName" to see the tools of one server.';
      throw invalidParams(`${describeMissing('query', args.value)} ${advice}`);
    }
    const view = await this.arrivals.settledView(context, 'tools');
    const server = serverName ? serverNamed(view, serverName) : undefined;
    const offset = Math.max(Math.floor(page.offset ?? 0), 0);
    const end = offset + Math.min(Math.max(Math.floor(page.limit ?? DEFAULT_LIMIT), 1), MAX_LIMIT);

    const all = view.findable;
    // One hit past the page shows whether there is another.
    const found = query ? await this.finder.find(context, view, query, server ? all.length : end + 1) : undefined;
    const ranked: { entry: Entry; similarity?: number }[] = found?.hits ?? all.map((entry) => ({ entry }));
    const hits = ranked.filter(({ entry }) => !server || entry.server === server);
    const kindAt = (at: number) => (isProgressive(view) ? 'brief' : found && offset + at === 0 ? 'best' : 'other');
    const tools = hits.slice(offset, end).map(({ entry, similarity }, at) => summaryOf(entry, kindAt(at), similarity));
    const unavailable = this.finder.unavailableIn(view);
    const starting = (server ? [server] : view.servers).flatMap(({ name }) =>
      unavailable?.[name] === 'starting' ? name : [],
    );
    const metadata = {
      query: query ? clipped(query) : undefined,
      totalResults: query ? tools.length : hits.length,
      nextOffset: hits.length > end ? end : undefined,
      mode: found?.mode,
      reason: found?.reason,
      progressiveDisclosure: isProgressive(view) || undefined,
      unavailableServers: unavailable,
      hint: hintFor(found && hits.length === 0 ? nothingFits(found.mode, server) : undefined, starting),
    };
    return textResult(`{"tools":[${tools.join()}],"metadata":${toJsonText(metadata)}}`);
  }
}
