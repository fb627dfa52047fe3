import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import type { JsonText } from '@toolway/protocol';
import { Errands, Replicas, type Asker, type Errand, type Replica } from '@toolway/replicas';
import { Feed, type Stream } from './feed.ts';
import type { Position } from './position.ts';
import { keeperOf, ReplayBuffer } from './replay-buffer.ts';
import type { Session } from './session.ts';
import { SessionsService } from './sessions.service.ts';

/** `null` says that there will be a stream, though it may be quiet for long. */
type Relayed = { message: JsonText; id: string | undefined } | null;

const forgotten = (): HubError =>
  new HubError('invalid_request', 'That stream can no longer be resumed. Its request may have run.');

/** Takes up the stream of a request where the client lost it, on whichever replica the request runs or ran. */
@Injectable()
export class Replays {
  private readonly elsewhere: Errand<{ id: string; position: Position }, void, Relayed>;

  constructor(
    private readonly buffer: ReplayBuffer,
    private readonly replicas: Replicas,
    sessions: SessionsService,
    errands: Errands,
  ) {
    this.elsewhere = errands.define('streams.replay', ({ id, position }, asker: Asker<Relayed>) => {
      const session = sessions.peek(id);
      if (!session) throw forgotten();
      return new Promise<void>((end) => {
        if (!this.here(session, position, () => streamTo(asker, end))) end();
      });
    });
  }

  /** Says whether it has opened a stream, which it does unless the client has had everything. */
  async resume(session: Session, position: Position, open: () => Stream): Promise<boolean> {
    const keeper = this.replicas.find(keeperOf(position.name));
    return keeper ? this.from(keeper, session, position, open) : this.here(session, position, open);
  }

  private here(session: Session, { name, after }: Position, open: () => Stream): boolean {
    const live = session.requestFeeds?.get(name);
    if (live) {
      live.attach(open(), after);
      return true;
    }
    const memory = { buffer: this.buffer, sessionLabel: session.label, revision: session.revision };
    const rest = Feed.restOf(memory, name, after);
    if (!rest) throw forgotten();
    if (rest.length === 0) return false;
    const stream = open();
    for (const { message, id } of rest) stream.send(message, id);
    stream.end();
    return true;
  }

  private async from(keeper: Replica, { id }: Session, position: Position, open: () => Stream): Promise<boolean> {
    const left = new AbortController();
    const opened: { stream?: Stream } = {};
    const onEvent = (event: Relayed): void => {
      if (event) return opened.stream?.send(event.message, event.id);
      opened.stream = open();
      opened.stream.onClose(() => left.abort('The client closed its stream.'));
    };
    await this.elsewhere.ask(keeper, { id, position }, { onEvent, signal: left.signal }).catch((error: unknown) => {
      if (!opened.stream) throw error;
    });
    opened.stream?.end();
    return opened.stream !== undefined;
  }
}

function streamTo({ emit, signal, isBehind }: Asker<Relayed>, end: () => void): Stream {
  emit(null);
  signal.addEventListener('abort', end);
  return {
    send: (message, id) => emit({ message, id }),
    end,
    onClose: (listener) => signal.addEventListener('abort', listener),
    setRetry: () => undefined,
    get isBehind() {
      return isBehind();
    },
  };
}
