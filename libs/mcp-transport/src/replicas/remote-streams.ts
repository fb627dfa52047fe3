import { Injectable } from '@nestjs/common';
import type { JsonText } from '@toolway/protocol';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import type { Position } from '../sessions/position.ts';
import type { Session } from '../sessions/session.ts';
import { SessionsService } from '../sessions/sessions.service.ts';

interface Delivery {
  readonly id: string;
  readonly message: JsonText;
  readonly isNeeded: boolean;
}

/** One replica holds a session's own stream. The others know which, and send through it. */
@Injectable()
export class RemoteStreams {
  private readonly opened: Errand<{ id: string; position: Position | undefined }, JsonText[]>;
  private readonly closed: Errand<string>;
  private readonly delivery: Errand<Delivery>;

  constructor(
    private readonly sessions: SessionsService,
    private readonly replicas: Replicas,
    errands: Errands,
  ) {
    this.opened = errands.define('streams.opened', ({ id, position }, { from }) => this.handOver(id, position, from));
    this.closed = errands.define('streams.closed', (id: string, { from }) => {
      const session = sessions.peek(id);
      if (session?.remote?.replicaId === from) this.locate(session, from, false);
    });
    this.delivery = errands.define('streams.deliver', ({ id, message, isNeeded }: Delivery) => {
      // Never on to a third, or two replicas that each believe in the other would pass it back and forth.
      const feed = sessions.peek(id)?.feed;
      if (isNeeded) feed?.send(message);
      else feed?.offer(message);
    });
  }

  /** The stream has opened here. Sends on it what the client has missed on the one that it had elsewhere. */
  async takeOver(session: Session, position: Position | undefined): Promise<void> {
    session.remote = undefined;
    for (const { result: missed } of await this.opened.gather({ id: session.id, position })) {
      for (const message of missed) session.feed?.send(message);
    }
  }

  tellClosed(session: Session): void {
    this.closed.tell(session.id);
  }

  /** A stream that has closed is still sent to, since the client may resume it. */
  locate(session: Session, replicaId: string, wasOpen: boolean): void {
    const isOpen = (): boolean => wasOpen && this.replicas.find(replicaId) !== undefined;
    const deliver = (message: JsonText, isNeeded: boolean): boolean => {
      const holder = this.replicas.find(replicaId);
      if (holder) this.delivery.tell({ id: session.id, message, isNeeded }, [holder]);
      return isOpen();
    };
    session.remote = {
      replicaId,
      isOpen,
      offer: (message) => void deliver(message, false),
      send: (message) => deliver(message, true),
    };
  }

  private handOver(id: string, position: Position | undefined, to: string): JsonText[] {
    const session = this.sessions.peek(id);
    if (!session) return [];
    const { feed } = session;
    session.feed = undefined;
    feed?.stream?.end();
    this.locate(session, to, true);
    const missed = feed && feed.name === position?.name ? feed.since(position.after) : [];
    return missed.map(({ message }) => message).filter(Boolean);
  }
}
