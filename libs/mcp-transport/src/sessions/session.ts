import { randomBytes } from 'node:crypto';
import type { Subscriber, Tally } from '@toolway/dispatch';
import {
  membersOf,
  Meta,
  notificationText,
  responseText,
  withMembers,
  type JsonObject,
  type JsonText,
  type LogLevel,
  type Revision,
} from '@toolway/protocol';
import type { View } from '@toolway/view';
import type { OpenRequest, Outlet } from '../open-request.ts';
import type { Visits } from '../visits.ts';
import type { Feed } from './feed.ts';
import type { Questions } from './questions.ts';
import type { SessionFacts, SessionOwner } from './session-ids.ts';

export const newLabel = (): string => randomBytes(9).toString('base64url');

/** The lists whose changes are announced. */
export const ANNOUNCED = ['tools', 'prompts', 'resources'] as const;
export type Announced = (typeof ANNOUNCED)[number];

/** A session's own stream, where another replica holds it. */
export interface RemoteStream extends Outlet {
  readonly replicaId: string;
  isOpen(): boolean;
}

/**
 * A client that the hub can reach between requests: a legacy one from its `initialize` on, or a modern one's
 * `subscriptions/listen`. Only an `http` session outlasts its stream.
 */
export class Session implements Tally, SessionOwner, Subscriber, Outlet {
  readonly label: string;
  readonly home: string;
  readonly principalId: string;
  readonly endpointId: string;
  revision: Revision;
  capabilities: JsonObject;
  logLevel: LogLevel = 'debug';
  hasNewWishes = false;
  searches = 0;
  calls = 0;
  /** Of the token that it was last used with. It closes when that no longer counts. */
  proof: string | undefined;
  clientName = '';
  readonly openedAt = Date.now();
  usedAt = this.openedAt;
  /** The expiry that another replica would find for it. */
  storedExpiry: number;
  /** The fingerprints of the lists that the client follows, as it last knew them; empty where that is not known. */
  known: Partial<Record<Announced, string>> = {};
  /** When this replica last gave the client one of them. */
  listedAt = 0;
  /** The id of the `subscriptions/listen` that this is. */
  subscriptionId: JsonText | undefined;
  /** Carries what belongs to no request. */
  feed: Feed | undefined;
  /** In place of a feed. */
  remote: RemoteStream | undefined;
  /** Those of its open requests, by name. */
  requestFeeds: Map<string, Feed> | undefined;
  /** Not a Set, for the reason that `InFlight` gives. Each change makes a new list, so one may be walked meanwhile. */
  requests: readonly OpenRequest[] = [];
  questions: Questions | undefined;

  constructor(
    readonly id: string,
    readonly transport: 'http' | 'sse' | 'listen',
    /** The endpoint as the client wrote it. */
    readonly path: string,
    facts: SessionFacts,
    owner: SessionOwner,
    private readonly visits: Visits,
  ) {
    this.label = facts.label;
    this.home = facts.home;
    this.revision = facts.revision;
    this.capabilities = facts.capabilities;
    this.storedExpiry = facts.firstExpiry;
    this.principalId = owner.principalId;
    this.endpointId = owner.endpointId;
  }

  get isBusy(): boolean {
    return this.feed?.stream !== undefined || this.requests.length > 0;
  }

  hold(request: OpenRequest): void {
    this.requests = [...this.requests, request];
  }

  release(request: OpenRequest): void {
    this.requests = this.requests.filter((other) => other !== request);
  }

  view(): View | undefined {
    return this.visits.viewNow(this);
  }

  /** What every replica hears is told by the one that holds the stream. */
  push(method: string, params?: JsonText, isOnlyHere = false): void {
    const outlet = this.feed ?? (isOnlyHere ? this.remote : undefined);
    outlet?.send(notificationText(method, this.subscriptionId === undefined ? params : this.tagged(params)));
  }

  offer(message: JsonText): void {
    (this.feed ?? this.remote)?.offer(message);
  }

  send(message: JsonText): boolean {
    if (!this.feed) return this.remote?.send(message) ?? false;
    this.feed.send(message);
    return this.feed.stream !== undefined;
  }

  close(reason: string): void {
    const cause = `The session closed: ${reason}.`;
    for (const request of this.requests) request.signal.cancel(cause);
    this.questions?.close(cause);
    if (this.subscriptionId !== undefined) {
      this.send(responseText(this.subscriptionId, { kind: 'result', text: this.tagged('{"resultType":"complete"}') }));
    }
    this.feed?.stream?.end();
  }

  private tagged(object: JsonText = '{}'): JsonText {
    const given = membersOf(object).get('_meta');
    const meta = given?.startsWith('{') ? given : '{}';
    return withMembers(object, { _meta: withMembers(meta, { [Meta.subscriptionId]: this.subscriptionId }) });
  }
}
