import { Injectable } from '@nestjs/common';
import type { Outcome } from '@toolway/activity';
import { isModern, membersOf, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import { Supervisor } from '@toolway/supervision';
import type { Upstream } from '@toolway/upstreams';
import { ViewsService, type View } from '@toolway/view';
import { Bridge } from './bridge/bridge.ts';
import type { Exchange } from './bridge/exchange.ts';
import type { Context } from './context.ts';
import { clipped, describeTimeout, describeTotalTimeout, timeoutOf } from './errors.ts';
import { forwardedParams, progressOf } from './forwarded-params.ts';
import { checkMirrors } from './mirrors.ts';
import { outcomeOfError, outcomeOfReply, Recorder } from './recorder.ts';
import { Links } from './resources/links.ts';
import { Router } from './router.ts';
import { useOf, type Route, type Target } from './target.ts';

/** The one path of every call: resolve in the view, choose an instance, forward, record. */
@Injectable()
export class Dispatch {
  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly supervisor: Supervisor,
    private readonly bridge: Bridge,
    private readonly links: Links,
    private readonly recorder: Recorder,
  ) {}

  /** Resolves with the server's reply, be it a result or an error. Rejects with an `RpcError` when there is none. */
  async call(context: Context, target: Target, params: Payload): Promise<Reply> {
    const began = performance.now();
    let route: Route | undefined;
    let outcome: Outcome = 'error';
    try {
      // After any wait the view is asked again, since access may have changed meanwhile.
      for (;;) {
        const view = this.views.of(context.endpoint, context.principal);
        route = this.router.find(context, target, view);
        const upstream = route && this.supervisor.ready(route.server.id);
        if (!route) await this.router.awaitName(context, target, view, began);
        else if (!upstream) await this.router.awaitServer(context, route.server, timeoutOf(view, route.server), began);
        else {
          const reply = await this.bridge.carry(exchangeOf(context, target, params, { view, route, upstream, began }));
          outcome = outcomeOfReply(reply);
          return this.links.published(context, view, route.server, reply);
        }
      }
    } catch (error) {
      outcome = outcomeOfError(error);
      throw error;
    } finally {
      this.recorder.record(context, useOf(target).noun, route?.server, nameIn(target, route), began, outcome);
    }
  }
}

const nameIn = (target: Target, route: Route | undefined): string =>
  route?.item ? route.key : clipped(route?.key ?? target.name);

function exchangeOf(
  context: Context,
  target: Target,
  params: Payload,
  { view, route, upstream, began }: { view: View; route: Route; upstream: Upstream; began: number },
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
    upstream,
    method: useOf(target).method,
    given: params,
    options: {
      timeoutMs: timeoutMs - Math.floor(performance.now() - began),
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
