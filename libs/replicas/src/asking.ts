import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { describeError } from '@toolway/environment';
import { PROBE_MS, type Answer, type Letter } from './letters.ts';
import { Mailbox } from './mailbox.ts';
import { Replicas, type Replica } from './replicas.ts';

/** For what a replica sent just before it left. */
const LAST_ANSWERS_MS = 250;

export interface Waiting<Event> {
  /** Without it, the wait lasts as long as the other replica is at work on the errand. */
  readonly timeoutMs?: number | undefined;
  /** Its reason, a text, is passed on. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: Event) => void) | undefined;
}

interface Asked {
  readonly replica: Replica;
  readonly onEvent: Waiting<unknown>['onEvent'];
  resolve(result: unknown): void;
  reject(error: HubError): void;
}

const unreachable = ({ name }: Replica, cause: string): HubError =>
  new HubError('replica_unreachable', `The replica "${name}" gave no answer: ${cause}.`, { 'retry-after': '1' });

/** The errands that this replica has asked of others. */
@Injectable()
export class Asking {
  private readonly open = new Map<number, Asked>();
  private lastId = 0;

  constructor(
    private readonly mailbox: Mailbox,
    replicas: Replicas,
  ) {
    mailbox.events.on('letter', (_from, letter) => this.hear(letter as Letter));
    const giveUpOnGone = (): void => {
      for (const asked of this.open.values()) {
        if (!replicas.find(asked.replica.id)) asked.reject(unreachable(asked.replica, 'it is gone'));
      }
    };
    replicas.events.on('changed', () => setTimeout(giveUpOnGone, LAST_ANSWERS_MS).unref());
  }

  /** Rejects with the `HubError` that the other has thrown, or with `replica_unreachable`. */
  async ask(replica: Replica, name: string, request: unknown, waiting: Waiting<unknown>): Promise<unknown> {
    const { timeoutMs, signal, onEvent } = waiting;
    if (signal?.aborted) throw unreachable(replica, 'it was not asked');
    const id = ++this.lastId;
    const answer = new Promise((resolve, reject) => this.open.set(id, { replica, onEvent, resolve, reject }));
    const fail = (cause: string): void => this.open.get(id)?.reject(unreachable(replica, cause));
    const send = (letter: Letter): void => {
      this.mailbox.send([replica.id], letter).catch((error: unknown) => fail(describeError(error)));
    };
    const giveUp = (reason: string): void => {
      send({ kind: 'cancel', id, reason });
      fail(reason);
    };
    const onAbort = (): void => giveUp(String(signal?.reason));

    send({ kind: 'open', id, name, request });
    const probes = setInterval(() => send({ kind: 'probe', id }), PROBE_MS).unref();
    const timer = timeoutMs && setTimeout(giveUp, timeoutMs, `${timeoutMs} ms have passed`);
    signal?.addEventListener('abort', onAbort);
    try {
      return await answer;
    } finally {
      this.open.delete(id);
      clearInterval(probes);
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  private hear(letter: Letter): void {
    const asked = isAnswer(letter) && this.open.get(letter.id);
    if (!asked) return;
    if (letter.kind === 'event') asked.onEvent?.(letter.event);
    else if (letter.kind === 'result') asked.resolve(letter.result);
    else if (letter.kind === 'refusal') asked.reject(new HubError(letter.code, letter.message));
    else asked.reject(unreachable(asked.replica, letter.cause));
  }
}

const isAnswer = (letter: Letter): letter is Answer => ['event', 'result', 'refusal', 'failure'].includes(letter.kind);
