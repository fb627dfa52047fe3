import type { CancelSignal } from './caller.ts';
import { RpcCode, RpcError } from './rpc-error.ts';

/** Requests that wait for something to become true. Whoever may have made it so calls `wake`. */
export class Waiters {
  private readonly checks = new Set<() => void>();

  /** Resolves with whether the condition held in time, and rejects if the caller gives up first. */
  until(holds: () => boolean, timeoutMs: number, signal: CancelSignal): Promise<boolean> {
    return new Promise((resolve, reject) => {
      const release = (): void => {
        clearTimeout(timer);
        this.checks.delete(check);
        signal.onCancel = undefined;
      };
      const settle = (held: boolean): void => {
        release();
        resolve(held);
      };
      const check = (): void => {
        if (signal.reason !== undefined) {
          release();
          reject(new RpcError(RpcCode.Cancelled, signal.reason));
        } else if (holds()) settle(true);
      };
      const timer = setTimeout(settle, Math.max(timeoutMs, 0), false);
      this.checks.add(check);
      signal.onCancel = check;
      check();
    });
  }

  wake(): void {
    for (const check of this.checks) check();
  }
}
