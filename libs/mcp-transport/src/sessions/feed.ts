import { randomBytes } from 'node:crypto';
import type { JsonText } from '@toolway/protocol';
import type { EventStream } from '../http/event-stream.ts';
import type { ReplayBuffer } from './replay-buffer.ts';

const MAX_REPLAYED = 1000;

/** Where the events of a resumable feed are kept. */
export interface Memory {
  readonly buffer: ReplayBuffer;
  readonly sessionLabel: string;
}

/** A series of messages to a client. With a memory, it outlasts its connection, and another can take it up. */
export class Feed {
  stream: EventStream | undefined;
  readonly name: string;
  private count = 0;

  /** The name of a session's own feed begins with `s`, and that of a request's with `r`. */
  constructor(
    kind: 's' | 'r',
    private readonly memory?: Memory,
  ) {
    this.name = memory ? kind + randomBytes(8).toString('hex') : kind;
  }

  /** Sends what a feed that has ended had left to say. False if that is no longer known. */
  static finish(memory: Memory, name: string, after: number, open: () => EventStream): boolean {
    const last = memory.buffer.ends.get(`${memory.sessionLabel} ${name}`);
    if (last === undefined) return false;
    const stream = open();
    replay(memory, name, after, last, stream);
    stream.end();
    return true;
  }

  /** A client that reconnects may have left its older stream half open. */
  attach(stream: EventStream, after = this.count): void {
    this.stream?.end();
    this.stream = stream;
    stream.onClose(() => {
      if (this.stream === stream) this.stream = undefined;
    });
    if (this.memory) replay(this.memory, this.name, after, this.count, stream);
  }

  /** Gives the client an id to resume from. Clients from before 2025-11-25 fail on an event with no data. */
  prime(): void {
    if (this.memory) this.stream?.send('', `${this.name}.${this.count}`);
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

function replay({ buffer, sessionLabel }: Memory, name: string, after: number, last: number, to: EventStream): void {
  for (let number = Math.max(after, last - MAX_REPLAYED) + 1; number <= last; number++) {
    const message = buffer.events.get(`${sessionLabel} ${name}.${number}`);
    if (message !== undefined) to.send(message, `${name}.${number}`);
  }
}
