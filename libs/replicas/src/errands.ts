import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Asking, type Waiting } from './asking.ts';
import type { Opening } from './letters.ts';
import { Mailbox } from './mailbox.ts';
import { Replicas, type Replica } from './replicas.ts';
import { Serving, type Handler } from './serving.ts';

/** Longer than the time between two collections, which is all that is left when notifications are lost. */
const GATHER_MS = 2000;
const FOLLOW_MS = 1000;

/** Something that a replica can ask of another. What it takes and gives travels as JSON. */
export class Errand<Request, Result = void, Event = never> {
  constructor(
    private readonly name: string,
    private readonly replicas: Replicas,
    private readonly mailbox: Mailbox,
    private readonly asking: Asking,
    private readonly serving: Serving,
  ) {}

  serve(handler: Handler<Request, Result, Event>): void {
    this.serving.handlers.set(this.name, handler as Handler<unknown, unknown, unknown>);
  }

  /** Rejects with the `HubError` that the other has thrown, or with `replica_unreachable`. */
  ask(replica: Replica, request: Request, waiting: Waiting<Event> = {}): Promise<Result> {
    return this.asking.ask(replica, this.name, request, waiting as Waiting<unknown>) as Promise<Result>;
  }

  /** The results of the others that answer soon, the oldest first. Never rejects. */
  async gather(request: Request): Promise<{ replica: Replica; result: Result }[]> {
    const late = this.replicas.others.filter(({ isLate }) => isLate);
    this.tell(request, late);
    const asked = this.replicas.others
      .filter(({ isLate }) => !isLate)
      .map(async (replica) => ({ replica, result: await this.ask(replica, request, { timeoutMs: GATHER_MS }) }));
    return (await Promise.allSettled(asked)).flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
  }

  /** Has each of these do it, and rejects if one that is still there has not. */
  async askEach(replicas: readonly Replica[], request: Request): Promise<void> {
    await Promise.all(
      replicas.map((replica) =>
        this.ask(replica, request).catch((error: unknown) => {
          if (this.replicas.find(replica.id)?.isLeaving === false) throw error;
        }),
      ),
    );
  }

  /** Asks, and waits for nothing. It is lost if the database is away. */
  tell(request: Request, recipients: readonly Replica[] = this.replicas.others): void {
    const letter: Opening = { kind: 'open', name: this.name, request };
    const ids = recipients.map(({ id }) => id);
    this.mailbox.send(ids, letter).catch(() => undefined);
  }

  /** Hears the events of every other replica, and of those that come later, until the signal aborts. */
  async follow(request: Request, onEvent: (event: Event) => void, signal: AbortSignal): Promise<void> {
    const followed = new Set<string>();
    while (!signal.aborted) {
      for (const replica of this.replicas.others.filter(({ id }) => !followed.has(id))) {
        const forget = (): boolean => followed.delete(replica.id);
        followed.add(replica.id);
        this.ask(replica, request, { onEvent, signal }).then(forget, forget);
      }
      await sleep(FOLLOW_MS, undefined, { signal, ref: false }).catch(() => undefined);
    }
  }
}

/** Where a lib says what other replicas may ask of it. */
@Injectable()
export class Errands {
  constructor(
    private readonly replicas: Replicas,
    private readonly mailbox: Mailbox,
    private readonly asking: Asking,
    private readonly serving: Serving,
  ) {}

  /** Replicas of two releases run side by side during an upgrade, so a released name keeps its meaning. */
  define<Request, Result = void, Event = never>(
    name: string,
    handler?: Handler<Request, Result, Event>,
  ): Errand<Request, Result, Event> {
    const errand = new Errand<Request, Result, Event>(name, this.replicas, this.mailbox, this.asking, this.serving);
    if (handler) errand.serve(handler);
    return errand;
  }
}
