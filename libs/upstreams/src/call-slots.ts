import { RpcCode, RpcError, timeoutMessage, type Reply, type RequestOptions } from '@toolway/protocol';

const MAX_WAITING = 1000;

/** Lets only so many calls run at once. The others wait their turn, on their own time. */
export class CallSlots {
  private running = 0;
  private readonly queue = new Set<() => void>();

  constructor(private readonly limit: number) {}

  get waiting(): number {
    return this.queue.size;
  }

  /** `send` is given the options with the time that was spent waiting. */
  async run(method: string, options: RequestOptions, send: (left: RequestOptions) => Promise<Reply>): Promise<Reply> {
    const mustWait = this.running >= this.limit;
    if (mustWait) options = await this.wait(method, options);
    else this.running++;
    try {
      if (mustWait) options.recheck?.();
      return await send(options);
    } finally {
      // The slot passes straight to the next in line, so that no newcomer takes it first.
      const [next] = this.queue;
      if (next) next();
      else this.running--;
    }
  }

  private wait(method: string, options: RequestOptions): Promise<RequestOptions> {
    return new Promise((resolve, reject) => {
      const { caller, timeoutMs, maxTotalMs, waitedMs = 0 } = options;
      if (caller?.signal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, caller.signal.reason);
      if (this.queue.size >= MAX_WAITING) {
        const message = `The server is busy: ${MAX_WAITING} calls are waiting for it ("maxConcurrency" is ${this.limit}).`;
        throw new RpcError(RpcCode.ServerUnavailable, message);
      }
      const began = performance.now();
      const leave = (): void => {
        clearTimeout(timer);
        this.queue.delete(admit);
      };
      const giveUp = (code: number, message: string): void => {
        leave();
        reject(new RpcError(code, message));
      };
      const admit = (): void => {
        leave();
        resolve({ ...options, waitedMs: waitedMs + performance.now() - began });
      };
      const firstMs = Math.min(timeoutMs, maxTotalMs ?? Infinity);
      const timer = setTimeout(
        () => {
          giveUp(RpcCode.TimedOut, timeoutMessage(method, options, firstMs === timeoutMs ? 'timeout' : 'total'));
        },
        Math.max(firstMs - waitedMs, 1),
      );
      this.queue.add(admit);
      if (caller) caller.signal.onCancel = (reason) => giveUp(RpcCode.Cancelled, reason);
    });
  }
}
