import { LATEST_LEGACY_REVISION, type JsonText, type Revision } from '@toolway/protocol';
import type { EventStream } from '../http/event-stream.ts';
import type { ReplayBuffer } from './replay-buffer.ts';

const MAX_REPLAYED = 1000;

/** Where the events of a resumable feed are kept. */
export interface Memory {
  readonly buffer: ReplayBuffer;
  readonly sessionLabel: string;
  readonly revision: Revision;
}

/** Where a feed writes: to the client, or to the replica that holds its connection. */
export type Stream = Pick<EventStream, 'send' | 'end' | 'onClose' | 'isBehind' | 'setRetry'>;

export interface FeedEvent {
  readonly id: string;
  readonly message: JsonText;
}

/** A series of messages to a client. With a memory, it outlasts its connection, and another can take it up. */
export class Feed {
  stream: Stream | undefined;
  readonly name: string;
  private count = 0;

  /** The name of a session's own feed begins with `s`, and that of a request's with `r`. */
  constructor(
    kind: 's' | 'r',
    private readonly memory?: Memory,
  ) {
    this.name = memory?.buffer.newName(kind) ?? kind;
  }

  /** What a feed that has ended said after an event. Nothing if its last word is no longer known. */
  static restOf(memory: Memory, name: string, after: number): FeedEvent[] | undefined {
    const last = memory.buffer.ends.get(`${memory.sessionLabel} ${name}`);
    if (last === undefined) return undefined;
    const rest = kept(memory, name, after, last);
    return after >= last || rest.at(-1)?.id === `${name}.${last}` ? rest : undefined;
  }

  /** What it has said after an event, as far as that is still known. */
  since(after: number): FeedEvent[] {
    return this.memory ? kept(this.memory, this.name, after, this.count) : [];
  }

  /** A client that reconnects may have left its older stream half open. */
  attach(stream: Stream, after = this.count): void {
    this.stream?.end();
    this.stream = stream;
    stream.onClose(() => {
      if (this.stream === stream) this.stream = undefined;
    });
    for (const { message, id } of this.since(after)) stream.send(message, id);
    // An empty event gives the client an id to resume from. Clients from before 2025-11-25 fail on one.
    if (this.memory?.revision === LATEST_LEGACY_REVISION) this.send('');
  }

  send(message: JsonText): void {
    const id = this.memory && `${this.name}.${++this.count}`;
    this.memory?.buffer.events.set(`${this.memory.sessionLabel} ${id}`, message);
    this.stream?.send(message, id);
  }

  /** Sends what a client that has fallen behind can do without. */
  offer(message: JsonText): void {
    if (!this.stream?.isBehind) this.send(message);
  }

  end(): void {
    this.memory?.buffer.ends.set(`${this.memory.sessionLabel} ${this.name}`, this.count);
    this.stream?.end();
  }
}

function kept({ buffer, sessionLabel }: Memory, name: string, after: number, last: number): FeedEvent[] {
  const events: FeedEvent[] = [];
  for (let number = Math.max(after, last - MAX_REPLAYED) + 1; number <= last; number++) {
    const id = `${name}.${number}`;
    const message = buffer.events.get(`${sessionLabel} ${id}`);
    if (message !== undefined) events.push({ id, message });
  }
  return events;
}
