import type { JsonObject, JsonText } from './json-text.ts';
import type { LogLevel } from './log-levels.ts';
import type { Reply } from './messages.ts';
import type { Revision } from './revisions.ts';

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
  /** The same for all calls of one session. A call with no session has one of its own, as it may be anybody's. */
  readonly client: object;
  readonly revision: Revision;
  /** As the client declared them, less what cannot be carried back to it. */
  readonly capabilities: JsonObject;
  /** The least severe log messages that it wants, if it wants any. */
  readonly logLevel: LogLevel | undefined;
  /** Those of the client's request, in lower case. They hold its key, which must reach no server. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly signal: CancelSignal;
  /** Log messages below the client's level are dropped here. */
  notify(method: string, params: JsonText): void;
  /**
   * Puts a server's question to the client. It never rejects: a client that lacks the capability, has gone or does not
   * answer in time gives an error reply. `signal` withdraws the question.
   */
  ask(method: string, params: JsonText, signal: CancelSignal): Promise<Reply>;
}
