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
import { ConnectLinks } from '../connect-links.ts';
import type { Context } from '../context.ts';
import { timeoutOf } from '../errors.ts';
import { demandOf, noInstance } from '../placement.ts';
import { Router } from '../router.ts';
import type { Route } from '../target.ts';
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

/** A client's own copy of a server hears only of that client's subscriptions. */
const isWantedAt = ({ subscribers }: Topic, { client }: Connected): boolean =>
  client === undefined ? subscribers.size > 0 : [...subscribers.values()].some((one) => one.client === client);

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
    private readonly connectLinks: ConnectLinks,
    private readonly logger: Logger,
  ) {
    supervisor.events.on('notification', (...heard) => this.relay(...heard));
    supervisor.events.on('connected', (serverId, connected) => {
      for (const topic of this.topics.get(serverId)?.values() ?? []) void this.subscribe(topic, connected);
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
      // Such a server has no instance that speaks for all, so only the user's own copy can answer.
      const copy = route.server.perUser && this.supervisor.wake(route.server.id, demand);
      if (copy === 'coming') {
        await this.router.awaitServer(context, route.server, timeoutOf(view, route.server), began);
        continue;
      }
      if (copy === 'unconnected') throw this.connectLinks.refusal(context, route.server);
      if (copy === 'full' || copy === 'unmatched' || copy === 'ambiguous')
        throw noInstance(context, target, view, route, copy);
      const reply = await this.join(subscriber, demand.client, uri, route);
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
    const { publicUris, client } = topic.subscribers.get(subscriber) ?? {};
    publicUris?.delete(uri);
    if (publicUris?.size === 0) topic.subscribers.delete(subscriber);
    for (const connected of this.supervisor.connectionsOf(topic.serverId)) {
      if ((connected.client ?? client) === client && !isWantedAt(topic, connected))
        connected.upstream.unsubscribe(topic.uri);
    }
    if (topic.subscribers.size > 0) return;
    const siblings = this.topics.get(topic.serverId);
    siblings?.delete(topic.uri);
    if (siblings?.size === 0) this.topics.delete(topic.serverId);
    this.supervisor.setHeld(topic.serverId, topic, false);
  }

  removeAll(subscriber: Subscriber): void {
    for (const uri of this.urisOf(subscriber)) this.remove(subscriber, uri);
  }

  /** Resolves with the reply of the client's own copy of the server, or else of the instance that speaks for it. */
  private join(subscriber: Subscriber, client: string, publicUri: string, { server, key: uri }: Route): Promise<Reply> {
    const serverId = server.id;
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
    let ownReply: Promise<Reply> | undefined;
    for (const connected of this.supervisor.connectionsOf(serverId)) {
      if (connected.client === client) ownReply = this.subscribe(topic, connected);
      else if (isToBeAsked) void this.subscribe(topic, connected);
    }
    this.supervisor.setHeld(serverId, topic, true);
    this.topics.set(serverId, siblings.set(uri, topic));
    this.held.set(subscriber, own.set(publicUri, topic));
    return ownReply ?? topic.accepted;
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

  private subscribe(topic: Topic, connected: Connected): Promise<Reply> | undefined {
    if (!isWantedAt(topic, connected)) return undefined;
    const { upstream } = connected;
    const accepted = upstream.subscribe(topic.uri).catch((error: unknown) => this.failure(error));
    if (upstream !== this.supervisor.lead(topic.serverId)) return accepted;
    topic.accepted = accepted;
    void accepted.then(({ kind }) => (topic.isToBeAsked = kind === 'error'));
    return accepted;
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
