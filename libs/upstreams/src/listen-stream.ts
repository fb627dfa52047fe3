import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, RpcCode, RpcError, toJsonText, type JsonObject, type Reply } from '@toolway/protocol';
import type { Link } from './link.ts';
import { MAX_TIMER_MS } from './within.ts';

const MIN_RETRY_MS = 100;
const MAX_RETRY_MS = 30_000;

/** The part of the filter that the server agreed to, or the reply with which it refused. */
export type Acknowledgement = { agreed: JsonObject } | { refusal: Reply };

/** A `subscriptions/listen` request, made again whenever it ends. */
export class ListenStream {
  /** The outcome of the first attempt. Rejects if that had no reply. */
  readonly acknowledged: Promise<Acknowledgement>;
  /** What the server last agreed to. */
  agreed: JsonObject = {};
  private id = 0;
  private attempts = 0;
  private settle!: (outcome: Acknowledgement) => void;
  private fail!: (error: unknown) => void;
  private readonly stopped = new AbortController();

  /** `byId` is kept up to date with the streams that are open. `onRenewed` says that news may have been missed. */
  constructor(
    private readonly link: Link,
    private readonly filter: JsonObject,
    private readonly byId: Map<number, ListenStream>,
    private readonly onRenewed: () => void,
  ) {
    this.acknowledged = new Promise((resolve, reject) => {
      this.settle = resolve;
      this.fail = reject;
    });
    this.acknowledged.catch(() => undefined);
    void this.run();
  }

  acknowledge(agreed: unknown): void {
    this.agreed = isJsonObject(agreed) ? agreed : {};
    this.settle({ agreed: this.agreed });
    if (this.attempts > 1) this.onRenewed();
  }

  /** The server has cancelled it. */
  interrupt(): void {
    this.link.peer.abandon(this.id, new RpcError(RpcCode.ServerUnavailable, 'The server ended the subscription.'));
  }

  stop(): void {
    this.stopped.abort();
    this.byId.delete(this.id);
    this.link.peer.abandon(this.id, new RpcError(RpcCode.Cancelled, 'The subscription is no longer wanted.'));
  }

  private async run(): Promise<void> {
    const { signal } = this.stopped;
    const params = toJsonText({ notifications: this.filter });
    for (let retryMs = MIN_RETRY_MS; !signal.aborted; retryMs = Math.min(2 * retryMs, MAX_RETRY_MS)) {
      const since = performance.now();
      this.attempts++;
      this.byId.set((this.id = this.link.peer.nextId), this);
      const reply = await this.link
        .request('subscriptions/listen', params, { timeoutMs: MAX_TIMER_MS })
        .catch(this.fail);
      this.byId.delete(this.id);
      if (reply) this.settle(reply.kind === 'error' ? { refusal: reply } : { agreed: {} });
      if (reply?.value.code === RpcCode.MethodNotFound) return;
      if (performance.now() - since > MAX_RETRY_MS) retryMs = MIN_RETRY_MS;
      await sleep(retryMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
