import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import {
  errorOf,
  isJsonObject,
  resultOf,
  RpcCode,
  RpcError,
  toJsonText,
  withMembers,
  type JsonText,
  type Notification,
  type Reply,
} from '@toolway/protocol';
import { Supervisor, type Connected } from '@toolway/supervision';
import { ViewsService, type View } from '@toolway/view';
import type { Context } from '../context.ts';
import { demandOf } from '../placement.ts';
import { Router } from '../router.ts';
import { MAX_URI_LENGTH } from './links.ts';

export const MAX_SUBSCRIPTIONS = 1000;
/** For all clients together. */
const MAX_WEIGHT = 32 * 2 ** 20;

const weightOf = (uri: string): number => uri.length + 200;

/** A client that hears of changes to resources. */
export interface Subscriber {
  /** Its view as it is now; nothing once it has lost its access. */
  view(): View | undefined;
  /** `isOnlyHere`: it comes from the client's own copy of a server, so no other replica hears the like. */
  push(method: string, params: JsonText, isOnlyHere: boolean): void;
}

/** One subscription at a server, for all who want it. */
interface Topic {
  readonly serverId: string;
  readonly uri: string;
  /** Each with the URIs by which it knows the resource, and its name as a client of an isolated server. */
  readonly subscribers: Map<Subscriber, { publicUris: Set<string>; client: string }>;
  accepted: Promise<Reply>;
  /** The server has not been asked yet, or has refused, so the next subscriber asks. */
  isToBeAsked: boolean;
}

/** Counts subscribers by server and URI, and subscribes at each instance as it comes up. */
@Injectable()
export class Subscriptions {
  private readonly topics = new Map<string, Map<string, Topic>>();
  private readonly held = new Map<Subscriber, Map<string, Topic>>();
  private weight = 0;

  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly supervisor: Supervisor,
    private readonly logger: Logger,
  ) {
    supervisor.events.on('notification', (...heard) => this.relay(...heard));
    supervisor.events.on('connected', (serverId, connected) => {
      for (const topic of this.topics.get(serverId)?.values() ?? []) this.subscribe(topic, connected);
    });
  }

  urisOf(subscriber: Subscriber): string[] {
    return [...(this.held.get(subscriber)?.keys() ?? [])];
  }

  /** Resolves with the server's reply, and rejects with an `RpcError` for a resource that the caller cannot use. */
  async add(subscriber: Subscriber, context: Context, uri: string): Promise<Reply> {
    if (uri.length > MAX_URI_LENGTH) throw new RpcError(RpcCode.InvalidParams, 'The URI is too long.');
    const target = { kind: 'resources', name: uri } as const;
    for (const began = performance.now(); ;) {
      const view = this.views.of(context.endpoint, context.principal);
      const route = this.router.find(context, target, view);
      if (!route) {
        await this.router.awaitName(context, target, view, began);
        continue;
      }
      if (context.signal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, context.signal.reason);
      const capability = view.offerOf(route.server)?.capabilities.resources;
      if (!isJsonObject(capability) || !capability.subscribe) {
        throw new RpcError(RpcCode.MethodNotFound, `The server "${route.server.name}" offers no subscriptions.`);
      }
      const demand = demandOf(context, target, view, route);
      const { accepted } = this.join(subscriber, demand.client, uri, route.server.id, route.key);
      // Such a server has no copy that everyone's subscriptions keep awake.
      if (route.server.perUser) this.supervisor.wake(route.server.id, demand);
      const reply = await accepted;
      if (reply.kind === 'error') this.remove(subscriber, uri);
      return reply.kind === 'error' ? reply : resultOf({});
    }
  }

  /** Resolves with those that were granted. */
  async addAll(subscriber: Subscriber, context: Context, uris: readonly string[]): Promise<string[]> {
    const replies = await Promise.all(uris.map((uri) => this.add(subscriber, context, uri).catch(() => undefined)));
    return uris.filter((_, at) => replies[at]?.kind === 'result');
  }

  remove(subscriber: Subscriber, uri: string): void {
    const own = this.held.get(subscriber);
    const topic = own?.get(uri);
    if (!own || !topic) return;
    own.delete(uri);
    if (own.size === 0) this.held.delete(subscriber);
    this.weight -= weightOf(uri);
    const publicUris = topic.subscribers.get(subscriber)?.publicUris;
    publicUris?.delete(uri);
    if (publicUris?.size === 0) topic.subscribers.delete(subscriber);
    if (topic.subscribers.size > 0) return;
    const siblings = this.topics.get(topic.serverId);
    siblings?.delete(topic.uri);
    if (siblings?.size === 0) this.topics.delete(topic.serverId);
    this.supervisor.setHeld(topic.serverId, topic, false);
    for (const { upstream } of this.supervisor.connectionsOf(topic.serverId)) upstream.unsubscribe(topic.uri);
  }

  removeAll(subscriber: Subscriber): void {
    for (const uri of this.urisOf(subscriber)) this.remove(subscriber, uri);
  }

  private join(subscriber: Subscriber, client: string, publicUri: string, serverId: string, uri: string): Topic {
    const before = this.held.get(subscriber)?.get(publicUri);
    if (before && (before.serverId !== serverId || before.uri !== uri)) this.remove(subscriber, publicUri);
    const own = this.held.get(subscriber) ?? new Map<string, Topic>();
    if (!own.has(publicUri)) this.takeRoom(own.size, publicUri);
    const siblings = this.topics.get(serverId) ?? new Map<string, Topic>();
    // A server that is down or asleep is asked when it comes up.
    const topic: Topic = siblings.get(uri) ?? {
      serverId,
      uri,
      subscribers: new Map(),
      accepted: Promise.resolve(resultOf({})),
      isToBeAsked: true,
    };
    const publicUris = topic.subscribers.get(subscriber)?.publicUris ?? new Set();
    topic.subscribers.set(subscriber, { publicUris: publicUris.add(publicUri), client });
    const { isToBeAsked } = topic;
    topic.isToBeAsked = false;
    for (const connected of this.supervisor.connectionsOf(serverId)) {
      if (isToBeAsked || connected.client === client) this.subscribe(topic, connected);
    }
    this.supervisor.setHeld(serverId, topic, true);
    this.topics.set(serverId, siblings.set(uri, topic));
    this.held.set(subscriber, own.set(publicUri, topic));
    return topic;
  }

  private takeRoom(heldByClient: number, publicUri: string): void {
    if (heldByClient >= MAX_SUBSCRIPTIONS) {
      throw new RpcError(RpcCode.Refused, `A client may subscribe to ${MAX_SUBSCRIPTIONS} resources at most.`);
    }
    if (this.weight + weightOf(publicUri) > MAX_WEIGHT) {
      throw new RpcError(RpcCode.Refused, 'The hub holds as many subscriptions as it can. Try again later.');
    }
    this.weight += weightOf(publicUri);
  }

  /** A client's own copy of a server hears only of that client's subscriptions. */
  private subscribe(topic: Topic, { upstream, client }: Connected): void {
    if (client !== undefined && ![...topic.subscribers.values()].some((one) => one.client === client)) return;
    const accepted = upstream.subscribe(topic.uri).catch((error: unknown) => this.failure(error));
    if (upstream !== this.supervisor.lead(topic.serverId)) return;
    topic.accepted = accepted;
    void accepted.then(({ kind }) => (topic.isToBeAsked = kind === 'error'));
  }

  private failure(error: unknown): Reply {
    this.logger.debug({ cause: describeError(error) }, 'A subscription failed');
    return errorOf(error instanceof RpcError ? error : new RpcError(RpcCode.InternalError, 'The subscription failed.'));
  }

  /** An update may name a part of what was subscribed to. */
  private relay(serverId: string, { method, params }: Notification, onlyFor: string | undefined): void {
    const { uri } = params.value;
    if (method !== 'notifications/resources/updated' || typeof uri !== 'string' || uri.length > MAX_URI_LENGTH) return;
    const told = new Set<Subscriber>();
    for (const whole of wholesOf(uri)) {
      for (const [subscriber, { publicUris, client }] of this.topics.get(serverId)?.get(whole)?.subscribers ?? []) {
        if ((onlyFor ?? client) !== client) continue;
        const view = subscriber.view();
        const server = view?.servers.find(({ id }) => id === serverId);
        if (told.has(subscriber) || !server || !view?.resources.on(server, uri)) continue;
        told.add(subscriber);
        for (const publicUri of publicUris) {
          const named = withMembers(params.text, { uri: toJsonText(publicUri + uri.slice(whole.length)) });
          subscriber.push(method, named, onlyFor !== undefined);
        }
      }
    }
  }
}

/** A URI, and those of which it names a part. */
function* wholesOf(uri: string): Generator<string> {
  yield uri;
  for (const { 0: mark, index } of uri.matchAll(/[/?#]/g)) {
    yield uri.slice(0, index);
    if (mark === '/') yield uri.slice(0, index + 1);
  }
}
