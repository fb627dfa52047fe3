import type { InFlight } from './in-flight.ts';
import type { Pending } from './pending.ts';

/** How long a call that was given up may still be running, unless the server answers it. */
const ABANDONED_MS = 10_000;
/** How long after its reply a call may still speak: its last words can follow the reply, or take a slower stream. */
const ANSWERED_MS = 1000;
const MAX_ABANDONED = 1000;
/** Requests of the hub's own that run nothing on a client's behalf. */
const NEUTRAL = /^(?:initialize|ping|server\/discover|subscriptions\/listen|.*\/list)$/;

export const isNeutral = ({ options, method }: Pending): boolean => !options.caller && NEUTRAL.test(method);

interface Answered {
  client: object | undefined;
  at: number;
  /** Calls up to this id ran beside it. */
  newestId: number;
}

/** Works out which calls can have caused a question or a log message. */
export class Attribution {
  /** Held weakly, since a client with no session is its request, with the whole body. */
  private readonly abandoned = new Map<number, { client: WeakRef<object> | undefined; until: number }>();
  /** Until then there may be abandoned calls for which there was no room. */
  private blindUntil = 0;
  /** The latest replies to two different clients, so that one of them is always someone else's. */
  private latest: Answered = { client: undefined, at: 0, newestId: 0 };
  private previous: Answered = { client: undefined, at: 0, newestId: 0 };

  constructor(private readonly pending: InFlight<Pending>) {}

  noteAnswered(call: Pending, newestId: number): void {
    if (this.pending.size === 0 || isNeutral(call)) return;
    const client = call.options.caller?.client;
    let { latest } = this;
    if (client !== latest.client) {
      latest = this.previous;
      this.previous = this.latest;
      this.latest = latest;
      latest.client = client;
    }
    latest.at = performance.now();
    latest.newestId = newestId;
  }

  noteAbandoned(call: Pending): void {
    if (isNeutral(call)) return;
    const now = performance.now();
    for (const [id, { until }] of this.abandoned) {
      if (until > now && this.abandoned.size < MAX_ABANDONED) break;
      this.abandoned.delete(id);
      this.blindUntil = until;
    }
    const client = call.options.caller?.client;
    this.abandoned.set(call.id, { client: client && new WeakRef(client), until: now + ABANDONED_MS });
  }

  noteLateReply(id: number): void {
    this.abandoned.delete(id);
  }

  /**
   * The calls of the one client that a message can be for, oldest first; else why there is no such client.
   * `origin` is the request on whose own stream the message came, if it came on one.
   */
  callsBehind(origin: number | undefined): Pending[] | 'nobody' | 'several' | 'ended' {
    if (origin !== undefined) {
      const call = this.pending.get(origin);
      return call?.options.caller ? [call] : 'nobody';
    }
    const calls: Pending[] = [];
    for (const call of this.pending) {
      if (isNeutral(call)) continue;
      if (calls[0] && calls[0].options.caller?.client !== call.options.caller?.client) return 'several';
      calls.push(call);
    }
    const [oldest] = calls;
    if (!oldest?.options.caller) return 'nobody';

    const { client } = oldest.options.caller;
    const now = performance.now();
    const other = this.latest.client === client ? this.previous : this.latest;
    if (oldest.id <= other.newestId && now < other.at + ANSWERED_MS) return 'several';
    for (const call of this.abandoned.values()) if (call.client?.deref() !== client && now < call.until) return 'ended';
    return now < this.blindUntil ? 'ended' : calls;
  }
}
