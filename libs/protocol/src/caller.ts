import type { JsonText } from './json-text.ts';

/**
 * Tells whoever holds a call that its caller gave up. A call is at one step at a time, so there is one listener;
 * that makes it much cheaper than an AbortController for each call.
 */
export class CancelSignal {
  /** Set once the call is cancelled. */
  reason: string | undefined;
  onCancel: ((reason: string) => void) | undefined;

  cancel(reason: string): void {
    if (this.reason !== undefined) return;
    this.reason = reason;
    this.onCancel?.(reason);
  }
}

/** The way back to the client, which travels down with each call. */
export interface Caller {
  readonly signal: CancelSignal;
  notify(method: string, params: JsonText): void;
}
