import { Injectable } from '@nestjs/common';
import type { Outcome } from '@toolway/activity';
import { CONNECT_TOOL, STAND_IN } from '@toolway/catalog';
import {
  isModern,
  membersOf,
  RpcCode,
  RpcError,
  type JsonObject,
  type JsonText,
  type Payload,
  type Reply,
} from '@toolway/protocol';
import { Supervisor, type Lease } from '@toolway/supervision';
import { ViewsService, type View } from '@toolway/view';
import { Bridge } from './bridge/bridge.ts';
import type { Exchange, Place } from './bridge/exchange.ts';
import { ConnectLinks } from './connect-links.ts';
import type { Context } from './context.ts';
import { clipped, describeTimeout, describeTotalTimeout, invalidParams, timeoutOf } from './errors.ts';
import { forwardedParams, progressOf } from './forwarded-params.ts';
import { HeldElsewhere, Holders } from './holders.ts';
import { withoutIntroduction } from './introduction.ts';
import { Limiter } from './limits/limiter.ts';
import { textResult } from './meta/meta-tool.ts';
import { checkMirrors } from './mirrors.ts';
import { demandOf, noInstance } from './placement.ts';
import { codeOfError, codeOfReply, outcomeOfError, outcomeOfReply, Recorder } from './recorder.ts';
import { Links } from './resources/links.ts';
import { Router } from './router.ts';
import { useOf, type Route, type Target } from './target.ts';
import { carryTraced } from './traced-exchange.ts';

/** The one path of every call: resolve in the view, limit, choose an instance, forward, record. */
@Injectable()
export class Dispatch {
  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly holders: Holders,
    private readonly limiter: Limiter,
    private readonly supervisor: Supervisor,
    private readonly bridge: Bridge,
    private readonly links: Links,
    private readonly recorder: Recorder,
    private readonly connectLinks: ConnectLinks,
  ) {}

  /** Resolves with the server's reply, be it a result or an error. Rejects with an `RpcError` when there is none. */
  async call(context: Context, target: Target, params: Payload): Promise<Reply> {
    const began = performance.now();
    let route: Route | undefined;
    let lease: Lease | undefined;
    let instanceId: string | undefined;
    let outcome: Outcome = 'error';
    let errorCode: number | undefined;
    let response: JsonText | undefined;
    let isAdmitted = false;
    let moved: HeldElsewhere | undefined;
    try {
      // After any wait the view is asked again, since access may have changed meanwhile.
      for (;;) {
        const view = this.views.of(context.endpoint, context.principal);
        route = this.router.find(context, target, view);
        if (!route) {
          if (context.isMovable && target.kind === 'resources') await this.holders.checkLink(context, target.name);
          await this.router.awaitName(context, target, view, began);
          continue;
        }
        if (route.server.perUser && view.offerOf(route.server) === STAND_IN) {
          await this.router.awaitOwnOffer(context, route.server, view, began);
          if (route.item !== CONNECT_TOOL) continue;
          outcome = 'ok';
          return textResult(`"${route.server.name}" is connected. List or search the tools again.`);
        }
        const earlier = this.bridge.earlierRoundOf(context, params);
        if (context.isMovable && !isAdmitted) this.holders.check(context, route.server, earlier?.replicaId);
        // A call counts once, however long it waits and however many rounds it takes.
        if (!isAdmitted && !earlier) this.limiter.admit(context.principal, route.server);
        isAdmitted = true;
        // A parked call is still running, if need be on an instance that is being drained.
        const place = earlier?.parked ?? (lease = this.lease(context, target, view, route, earlier?.instanceId));
        if (!place) {
          await this.router.awaitServer(context, route.server, timeoutOf(view, route.server), began);
          continue;
        }
        ({ instanceId } = place);
        const recheck = this.recheckOf(context, target, route);
        const exchange = exchangeOf(context, target, params, { view, route, place, began, recheck });
        const reply = await (context.span
          ? carryTraced(this.bridge, exchange, context.span, nameIn(target, route))
          : this.bridge.carry(exchange));
        outcome = outcomeOfReply(reply);
        errorCode = codeOfReply(reply);
        response = reply.text;
        return this.links.published(context, view, route.server, withoutIntroduction(view, route.server, reply));
      }
    } catch (thrown) {
      if (thrown instanceof HeldElsewhere) moved = thrown;
      const error = route?.server.perUser ? this.connectLinks.explained(context, route.server, thrown) : thrown;
      outcome = outcomeOfError(error);
      errorCode = codeOfError(error);
      // A model sees a result and can pass on the link, where an error may stop at its client.
      if (target.kind === 'tools' && error instanceof RpcError && error.code === RpcCode.NotConnected)
        return textResult(error.message, true);
      throw error;
    } finally {
      lease?.release();
      const what = {
        kind: useOf(target).noun,
        server: route?.server,
        instanceId,
        name: nameIn(target, route),
        errorCode,
      };
      if (moved) {
        const lost = { ...what, errorCode: RpcCode.ServerUnavailable };
        moved.recordFailure = () => this.recorder.record(context, lost, began, 'unavailable', params.text);
      } else this.recorder.record(context, what, began, outcome, params.text, response);
    }
  }

  private recheckOf(context: Context, target: Target, { server }: Route): () => void {
    return () => {
      const view = this.views.of(context.endpoint, context.principal);
      if (this.router.find(context, target, view)?.server.id === server.id) return;
      throw invalidParams(`"${clipped(target.name)}" was withdrawn while the call waited its turn.`);
    };
  }

  /** Nothing when an instance is on its way. */
  private lease(context: Context, target: Target, view: View, route: Route, pinnedId?: string): Lease | undefined {
    // A client that has gone must not have a process started for it.
    if (context.signal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, context.signal.reason);
    const found = this.supervisor.lease(route.server.id, demandOf(context, target, view, route, pinnedId));
    if (found === 'coming') return undefined;
    if (found === 'unconnected') throw this.connectLinks.refusal(context, route.server);
    if (typeof found === 'string') throw noInstance(context, target, view, route, found);
    return found;
  }
}

function nameIn(target: Target, route: Route | undefined): string {
  if (route && route.item?.key === route.key) return route.key;
  const name = route?.key ?? target.name;
  // The query of a URI that is not listed holds the caller's arguments.
  return clipped(target.kind === 'resources' ? name.replace(/[?#].*/s, '') : name);
}

function exchangeOf(
  context: Context,
  target: Target,
  params: Payload,
  {
    view,
    route,
    place,
    began,
    recheck,
  }: { view: View; route: Route; place: Place; began: number; recheck: () => void },
): Exchange {
  const { server } = route;
  const inputSchema = target.kind === 'tools' ? (route.item?.value.inputSchema as JsonObject) : undefined;
  if (inputSchema && isModern(context.revision) && !target.isIndirect) {
    checkMirrors(context, inputSchema, params.value.arguments);
  }
  const timeoutMs = timeoutOf(view, server);
  const members = membersOf(params.text);
  return {
    context,
    route,
    upstream: place.upstream,
    instanceId: place.instanceId,
    method: useOf(target).method,
    given: params,
    options: {
      timeoutMs,
      waitedMs: Math.floor(performance.now() - began),
      recheck,
      resetTimeoutOnProgress: server.options.resetTimeoutOnProgress,
      maxTotalMs: server.options.maxTotalTimeout,
      describeTimeout: (limit) =>
        limit === 'total' ? describeTotalTimeout(server) : describeTimeout(server, timeoutMs),
      inputSchema,
      caller: context,
      progress: progressOf(params, members),
    },
    params: forwardedParams(members, target, route.key),
  };
}
