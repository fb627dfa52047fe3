import { Injectable } from '@nestjs/common';
import { STAND_IN } from '@toolway/catalog';
import { RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { Entry, ViewsService, type View } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import { ConnectLinks } from './connect-links.ts';
import type { Context } from './context.ts';
import { describeTimeout, timeoutOf, unavailable, UnknownNameError, unknownResource } from './errors.ts';
import { Links } from './resources/links.ts';
import type { Route, Target } from './target.ts';

/** How long a name that fits no server's prefix waits for starting servers. It may as well be a slip. */
const BARE_NAME_WAIT_MS = 10_000;

/** Finds where a target leads in the caller's view, and waits for servers that are on their way. */
@Injectable()
export class Router {
  constructor(
    private readonly views: ViewsService,
    private readonly supervisor: Supervisor,
    private readonly arrivals: Arrivals,
    private readonly links: Links,
    private readonly connectLinks: ConnectLinks,
  ) {}

  find(context: Context, { kind, name, serverName }: Target, view: View): Route | undefined {
    if (kind === 'resources') {
      const located = view.resources.locate(name, this.links.serverOf(context, name));
      return located && { server: located.server, key: located.uri };
    }
    const found = view.resolve(kind, name, serverName);
    return found instanceof Entry ? found : undefined;
  }

  /** Finds a tool without calling it, waiting as a call would. */
  async tool(context: Context, target: Target): Promise<Entry> {
    for (const began = performance.now(); ;) {
      const view = this.views.of(context.endpoint, context.principal);
      const found = view.resolve('tools', target.name, target.serverName);
      if (found instanceof Entry) return found;
      await this.awaitName(context, target, view, began);
    }
  }

  /** Waits until a starting server may have brought the name, or throws that none will. */
  async awaitName(context: Context, target: Target, view: View, began: number): Promise<void> {
    const { kind, name, serverName } = target;
    const found = kind === 'resources' ? undefined : view.resolve(kind, name, serverName);
    const candidates = !found || found instanceof Entry ? [] : found.candidates;
    const owners = view.servers.filter((server) =>
      serverName === undefined ? name.startsWith(view.prefixOf(server)) : server.name === serverName,
    );
    const awaitedNow = (): Server[] =>
      (kind === 'resources' ? ([kind, 'resourceTemplates'] as const) : [kind]).flatMap((one) =>
        this.arrivals.awaited(context, owners.length > 0 ? owners : view.servers, one),
      );
    const awaited = candidates.length > 0 ? [] : awaitedNow();
    const [first] = awaited;
    if (first) {
      const timeoutMs = timeoutOf(view, first);
      const leftMs = began + Math.min(timeoutMs, owners.length > 0 ? Infinity : BARE_NAME_WAIT_MS) - performance.now();
      if (await this.arrivals.until(() => awaitedNow().length < awaited.length, leftMs, context)) return;
      if (owners.length > 0) throw new RpcError(RpcCode.TimedOut, describeTimeout(first, timeoutMs, 'start'));
    }
    // A server that has never run has no known items, and "unknown" would send the caller looking for a slip.
    const down = owners.find((server) => !view.offerOf(server));
    if (down && owners.length === 1) throw unavailable(down, this.supervisor.stateOf(down.id));
    const unconnected = owners.findLast((server) => view.offerOf(server) === STAND_IN);
    if (unconnected) throw this.connectLinks.refusal(context, unconnected);
    throw kind === 'resources'
      ? unknownResource(context, view, name)
      : new UnknownNameError(target, candidates, awaited);
  }

  /** Waits until it is known what a server that is per user offers the caller, or throws why it will not be. */
  async awaitOwnOffer(context: Context, server: Server, view: View, began: number): Promise<void> {
    const timeoutMs = timeoutOf(view, server);
    const isOver = (): boolean => this.arrivals.awaited(context, [server], 'tools').length === 0;
    if (!(await this.arrivals.until(isOver, began + timeoutMs - performance.now(), context))) {
      throw new RpcError(RpcCode.TimedOut, describeTimeout(server, timeoutMs, 'start'));
    }
    if (this.views.of(context.endpoint, context.principal).offerOf(server) === STAND_IN)
      throw this.connectLinks.refusal(context, server);
  }

  /** Waits until an instance of the server may have become ready. */
  async awaitServer(context: Context, server: Server, timeoutMs: number, began: number): Promise<void> {
    if (await this.supervisor.changed(server.id, began + timeoutMs - performance.now(), context.signal)) return;
    throw new RpcError(RpcCode.TimedOut, describeTimeout(server, timeoutMs, 'start'));
  }
}
