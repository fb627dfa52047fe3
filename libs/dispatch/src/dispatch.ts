import { Injectable } from '@nestjs/common';
import type { Outcome } from '@toolway/activity';
import type { NamedKind } from '@toolway/catalog';
import { membersOf, RpcCode, RpcError, type Payload, type Reply } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { Entry, ViewsService, type View } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import type { Context } from './context.ts';
import { clipped, describeTimeout, unavailable, UnknownNameError } from './errors.ts';
import { paramsNaming, progressOf } from './forwarded-params.ts';
import { outcomeOfError, outcomeOfReply, Recorder } from './recorder.ts';

/** How long a name that fits no server's prefix waits for starting servers. It may as well be a slip. */
const BARE_NAME_WAIT_MS = 10_000;

/** What a caller asks for by name. */
export interface Target {
  readonly kind: NamedKind;
  readonly name: string;
  readonly serverName?: string | undefined;
}

const timeoutOf = (view: View, server: Server): number =>
  server.options.timeout ?? view.snapshot.settings['calls.timeoutMs'];

/** The one path of every call: resolve in the view, choose an instance, forward, record. */
@Injectable()
export class Dispatch {
  constructor(
    private readonly views: ViewsService,
    private readonly supervisor: Supervisor,
    private readonly arrivals: Arrivals,
    private readonly recorder: Recorder,
  ) {}

  /** Resolves with the server's reply, be it a result or an error. Rejects with an `RpcError` when there is none. */
  async call(context: Context, target: Target, params: Payload): Promise<Reply> {
    const began = performance.now();
    let entry: Entry | undefined;
    let outcome: Outcome = 'error';
    try {
      // After any wait the view is asked again, since access may have changed meanwhile.
      for (;;) {
        const view = this.views.of(context.endpoint, context.principal);
        const found = view.resolve(target.kind, target.name, target.serverName);
        entry = found instanceof Entry ? found : undefined;
        const upstream = entry && this.supervisor.ready(entry.server.id);
        if (!entry) await this.awaitName(context, target, view, began);
        else if (!upstream) await this.awaitServer(context, entry.server, timeoutOf(view, entry.server), began);
        else {
          const { server, item } = entry;
          const timeoutMs = timeoutOf(view, server);
          const members = membersOf(params.text);
          const progress = progressOf(params, members);
          const reply = await upstream.request('tools/call', paramsNaming(members, 'name', item.key), {
            timeoutMs: timeoutMs - Math.floor(performance.now() - began),
            describeTimeout: () => describeTimeout(server, timeoutMs),
            caller: context,
            progress,
          });
          outcome = outcomeOfReply(reply);
          return reply;
        }
      }
    } catch (error) {
      outcome = outcomeOfError(error);
      throw error;
    } finally {
      this.recorder.record(context, 'tool', entry?.server, entry?.item.key ?? clipped(target.name), began, outcome);
    }
  }

  /** Finds an item without calling it, waiting as a call would. */
  async resolve(context: Context, target: Target): Promise<Entry> {
    for (const began = performance.now(); ;) {
      const view = this.views.of(context.endpoint, context.principal);
      const found = view.resolve(target.kind, target.name, target.serverName);
      if (found instanceof Entry) return found;
      await this.awaitName(context, target, view, began);
    }
  }

  /** Waits until a starting server may have brought the name, or throws that none will. */
  private async awaitName(context: Context, target: Target, view: View, began: number): Promise<void> {
    const { kind, name, serverName } = target;
    const found = view.resolve(kind, name, serverName);
    const candidates = found instanceof Entry ? [] : found.candidates;
    const starting = candidates.length > 0 ? [] : this.arrivals.awaited(view, kind);
    const owners = view.servers.filter((server) =>
      serverName === undefined ? name.startsWith(view.prefixOf(server)) : server.name === serverName,
    );
    const awaited = owners.length > 0 ? starting.filter((server) => owners.includes(server)) : starting;
    const [first] = awaited;
    if (first) {
      const timeoutMs = timeoutOf(view, first);
      const leftMs = began + Math.min(timeoutMs, owners.length > 0 ? Infinity : BARE_NAME_WAIT_MS) - performance.now();
      const hasArrived = (): boolean => this.arrivals.awaited(view, kind).length < starting.length;
      if (await this.arrivals.until(hasArrived, leftMs, context)) return;
      if (owners.length > 0) throw new RpcError(RpcCode.TimedOut, describeTimeout(first, timeoutMs, 'start'));
    }
    // A server that has never run has no known items, and "unknown" would send the caller looking for a slip.
    const down = owners.find((server) => !view.offerOf(server));
    if (down && owners.length === 1) throw unavailable(down, this.supervisor.statusOf(down.id));
    throw new UnknownNameError(kind, name, candidates, awaited);
  }

  private async awaitServer(context: Context, server: Server, timeoutMs: number, began: number): Promise<void> {
    if (!this.supervisor.isComing(server.id)) throw unavailable(server, this.supervisor.statusOf(server.id));
    if (await this.supervisor.settled(server.id, began + timeoutMs - performance.now(), context.signal)) return;
    throw new RpcError(RpcCode.TimedOut, describeTimeout(server, timeoutMs, 'start'));
  }
}
