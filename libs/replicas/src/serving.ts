import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Logger } from '@toolway/environment';
import { PROBE_MS, type Answer, type Letter, type Opening } from './letters.ts';
import { Mailbox } from './mailbox.ts';
import { Replicas } from './replicas.ts';

const ABANDONED_MS = 6 * PROBE_MS;

/** The way back to the replica that asked. */
export interface Asker<Event> {
  /** Its id. */
  readonly from: string;
  /** Aborts, with a text as its reason, when that replica has given up or cannot be reached. */
  readonly signal: AbortSignal;
  /** What can be done without should not be emitted now. */
  readonly isBehind: () => boolean;
  readonly emit: (event: Event) => void;
  /** Throws if the request has waited so long that its client may have been told of a failure, and tried again. */
  readonly checkFresh: () => void;
}

export type Handler<Request, Result, Event> = (request: Request, asker: Asker<Event>) => Result | Promise<Result>;

interface Served {
  readonly from: string;
  readonly abandonment: NodeJS.Timeout;
  abort(reason: string): void;
}

const UNREACHABLE = 'The replica that holds the client cannot be reached.';

function refuseStale(): never {
  throw new HubError('replica_unreachable', 'The request reached its replica too late, and was not run.');
}

/** The errands that this replica does for others. */
@Injectable()
export class Serving {
  readonly handlers = new Map<string, Handler<unknown, unknown, unknown>>();
  private readonly open = new Map<string, Served>();

  constructor(
    private readonly mailbox: Mailbox,
    private readonly logger: Logger,
    replicas: Replicas,
  ) {
    mailbox.events.on('letter', (from, letter, isStale) => this.hear(from, letter as Letter, isStale));
    replicas.events.on('changed', () => {
      for (const served of this.open.values()) if (!replicas.find(served.from)) served.abort(UNREACHABLE);
    });
  }

  private hear(from: string, letter: Letter, isStale: boolean): void {
    if (letter.kind === 'open') return void this.serve(from, letter, isStale);
    const served = this.open.get(`${from} ${letter.id}`);
    if (letter.kind === 'cancel') served?.abort(letter.reason);
    if (letter.kind !== 'probe') return;
    if (served) served.abandonment.refresh();
    else this.mailbox.send([from], failure(letter.id, 'its answer was lost')).catch(() => undefined);
  }

  private async serve(from: string, { id, name, request }: Opening, isStale: boolean): Promise<void> {
    const key = `${from} ${String(id)}`;
    const controller = new AbortController();
    const { signal } = controller;
    const abort = (reason: string): void => controller.abort(reason);
    const answer = (letter: (id: number) => Answer): void => {
      if (id === undefined || signal.aborted) return;
      this.mailbox.send([from], letter(id)).catch(() => abort(UNREACHABLE));
    };
    const emit = (event: unknown): void => answer((id) => ({ kind: 'event', id, event }));

    const handler = this.handlers.get(name);
    if (!handler) {
      answer((id) => failure(id, `its release does not know "${name}"`));
      return;
    }
    if (id !== undefined) {
      this.open.set(key, { from, abort, abandonment: setTimeout(abort, ABANDONED_MS, UNREACHABLE).unref() });
    }
    try {
      const checkFresh = isStale ? refuseStale : () => undefined;
      const result = await handler(request, { from, signal, emit, checkFresh, isBehind: () => this.mailbox.isBehind });
      answer((id) => ({ kind: 'result', id, result }));
    } catch (error) {
      if (error instanceof HubError)
        answer((id) => ({ kind: 'refusal', id, code: error.code, message: error.message }));
      else {
        this.logger.error({ err: error, errand: name }, "Another replica's request failed");
        answer((id) => failure(id, 'it failed, and its log has the cause'));
      }
    } finally {
      clearTimeout(this.open.get(key)?.abandonment);
      this.open.delete(key);
    }
  }
}

const failure = (id: number, cause: string): Answer => ({ kind: 'failure', id, cause });
