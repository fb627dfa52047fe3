import { Injectable } from '@nestjs/common';
import type { JsonObject, Payload } from '@toolway/protocol';
import { descriptionOf } from '@toolway/search';
import { descriptionSchema, type Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { ViewsService, type Entry, type View } from '@toolway/view';
import { z } from 'zod';
import { Arrivals } from '../arrivals.ts';
import type { Context } from '../context.ts';
import { unavailable } from '../errors.ts';
import { readArguments } from '../meta/arguments.ts';
import { inputOf, READ_ONLY, textResult, type MetaTool } from '../meta/meta-tool.ts';
import { serverNamed } from '../meta/server-names.ts';
import { MAX_DESCRIPTION, shortened } from '../meta/shortened.ts';
import { ToolFinder } from '../meta/tool-finder.ts';
import { REQUEST_OPTIONS, ToolRunner } from '../meta/tool-runner.ts';
import { targetIn } from '../meta/tool-target.ts';
import { Router } from '../router.ts';
import { looseTarget } from './loose-target.ts';
import { ServerDescriber } from './server-describer.ts';
import { briefOf, laidOut, toolsOf } from './shapes.ts';

const PER_SERVER = { default: 5, max: 10 };
/** Across servers, since a limit for each would bring the least fitting tools of every one. */
const MAX_HITS = 30;

const TEXT = { type: 'string' };
const OBJECT = { type: 'object', additionalProperties: true };

const named = z.object({ serverName: z.string('must be the name of a server') });
const described = z.object({
  description: z
    .string('must be text')
    .max(4000, 'must have at most 4,000 characters')
    .pipe(descriptionSchema.unwrap()),
});
const searched = z.object({
  query: z.string('must be text').trim().min(1, 'must say what you want to do'),
  limit: z.coerce.number('must be a number').nullish(),
});

const serverIn = (view: View, args: Payload): Server => serverNamed(view, readArguments(named, args).serverName);

/** The tools of the mode `browse`, with the arguments and results of MCP-Hub-Lite's system tools. */
@Injectable()
export class BrowseTools {
  readonly tools: MetaTool[] = [
    this.answering('list_servers', 'List the connected servers, with their descriptions.', inputOf({}), (view) => {
      const connected = view.servers.filter(({ id }) => this.supervisor.availabilityOf(id) === 'up');
      return Object.fromEntries(connected.map((server) => [server.name, descriptionOf(view, server)]));
    }),
    this.answering(
      'list_tools',
      "List a server's tools.",
      inputOf({ serverName: TEXT }, 'serverName'),
      (view, args) => {
        const server = serverIn(view, args);
        // An empty list would say that it has no tools.
        if (!view.offerOf(server)) throw unavailable(server, this.supervisor.stateOf(server.id));
        return { serverName: server.name, tools: toolsOf(view, server).map(briefOf) };
      },
    ),
    this.answering(
      'get_tool',
      "Get a tool's input schema.",
      inputOf({ serverName: TEXT, toolName: TEXT }, 'serverName', 'toolName'),
      async (view, args, context) => {
        const entry = await this.router.tool(context, looseTarget(view, targetIn(args)));
        return { ...entry.definition, ...briefOf(entry) };
      },
    ),
    {
      name: 'call_tool',
      describe: () => ({
        description: 'Run a tool, with toolArgs as its input schema says.',
        ...inputOf(
          { serverName: TEXT, toolName: TEXT, toolArgs: OBJECT, requestOptions: REQUEST_OPTIONS },
          'serverName',
          'toolName',
        ),
      }),
      run: (context, args, params) => {
        const view = this.views.of(context.endpoint, context.principal);
        return this.runner.prepare(context, looseTarget(view, targetIn(args)), args, params);
      },
    },
    this.answering(
      'search_tools',
      'Find tools for a task. They come by server, best first.',
      inputOf({ query: TEXT, limit: { type: 'integer', description: 'For each server.', default: 5 } }, 'query'),
      (view, args, context) => this.search(view, args, context),
    ),
    this.answering(
      'list_tags',
      "List a server's instances and their tags, for requestOptions.tags.",
      inputOf({ serverName: TEXT }, 'serverName'),
      (view, args) => {
        const server = serverIn(view, args);
        return { serverName: server.name, instances: view.instancesOf(server) };
      },
    ),
    this.answering(
      'update_server_description',
      "Change a server's description for everyone. Needs an admin's key.",
      { ...inputOf({ serverName: TEXT, description: TEXT }, 'serverName', 'description'), annotations: undefined },
      async (view, args, { principal }) => {
        const server = serverIn(view, args);
        const { description } = readArguments(described, args);
        await this.describer.describe(principal, server, description);
        return { success: true, serverName: server.name, description };
      },
    ),
  ];

  constructor(
    private readonly views: ViewsService,
    private readonly arrivals: Arrivals,
    private readonly supervisor: Supervisor,
    private readonly router: Router,
    private readonly runner: ToolRunner,
    private readonly finder: ToolFinder,
    private readonly describer: ServerDescriber,
  ) {}

  /** A tool whose result is JSON in one text block. */
  private answering(
    name: string,
    description: string,
    definition: JsonObject,
    answer: (view: View, args: Payload, context: Context) => unknown,
  ): MetaTool {
    return {
      name,
      describe: () => ({ description, ...READ_ONLY, ...definition }),
      run: async (context, args) => {
        const view = await this.arrivals.settledView(context, 'tools');
        return textResult(laidOut(await answer(view, args, context)));
      },
    };
  }

  private async search(view: View, args: Payload, context: Context): Promise<JsonObject> {
    const { query, limit } = readArguments(searched, args);
    const perServer = Math.min(Math.max(Math.floor(limit ?? PER_SERVER.default), 1), PER_SERVER.max);
    const byServer = new Map<Server, Entry[]>();
    for (const { entry } of (await this.finder.find(context, view, query, MAX_HITS)).hits) {
      byServer.set(entry.server, [...(byServer.get(entry.server) ?? []), entry].slice(0, perServer));
    }
    const summaryOf = (entry: Entry) => ({
      ...briefOf(entry),
      description: shortened(entry.definition.description, MAX_DESCRIPTION),
    });
    return Object.fromEntries(
      [...byServer].map(([server, entries]) => [
        server.name,
        { description: shortened(descriptionOf(view, server), MAX_DESCRIPTION), tools: entries.map(summaryOf) },
      ]),
    );
  }
}
