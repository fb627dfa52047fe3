import type { Caller } from './caller.ts';
import type { JsonObject, JsonText } from './json-text.ts';
import type { Reply } from './messages.ts';

/** For a request with no `maxTotalMs`. */
const MAX_PROGRESS_MS = 86_400_000;

export interface RequestOptions {
  /** It does not run while a question of this call is with the client, and starts anew after the answer. */
  timeoutMs: number;
  resetTimeoutOnProgress?: boolean | undefined;
  /** A limit that neither progress nor a question extends. */
  maxTotalMs?: number | undefined;
  /** What the call has spent of both limits before it is sent. */
  waitedMs?: number;
  /** Throws if a call that has had to wait its turn may no longer be sent. */
  recheck?: () => void;
  /** The message of the error when the time is up. */
  describeTimeout?: (limit: 'timeout' | 'total') => string;
  /** Of the tool that is called, since it says which arguments go into headers. */
  inputSchema?: JsonObject | undefined;
  caller?: Caller;
  /** They name the span of the call, while traces are on. */
  traceHeaders?: CallHeaders;
  /** Set when the caller wants progress: its own token, and the `_meta` that holds it. */
  progress?: { token: JsonText; meta: JsonText };
}

/** What an HTTP carrier adds to a request, and to the messages that follow from it. */
export type CallHeaders = Readonly<Record<string, string>>;

/** A request that waits for its reply. */
export interface Pending {
  readonly id: number;
  readonly method: string;
  readonly options: RequestOptions;
  readonly headers: CallHeaders | undefined;
  timer: NodeJS.Timeout;
  readonly onTimeout: () => void;
  readonly totalTimer: NodeJS.Timeout | undefined;
  /** When its first progress came, on the clock of `performance.now()`. */
  progressSince: number | undefined;
  /** How many open questions may be this call's. */
  questions: number;
  readonly resolve: (reply: Reply) => void;
  readonly reject: (error: Error) => void;
}

/** Gives a request its whole timeout again. */
export function restartTimer(pending: Pending): void {
  clearTimeout(pending.timer);
  pending.timer = setTimeout(pending.onTimeout, pending.options.timeoutMs);
}

/** The spec's "Timeouts" wants a bound whatever the progress, and a client that has vanished cancels nothing. */
export function extendForProgress(pending: Pending): void {
  const now = performance.now();
  pending.progressSince ??= now;
  if (pending.totalTimer || now - pending.progressSince < MAX_PROGRESS_MS) restartTimer(pending);
}

export function timeoutMessage(method: string, options: RequestOptions, limit: 'timeout' | 'total'): string {
  const ms = limit === 'total' ? options.maxTotalMs : options.timeoutMs;
  return options.describeTimeout?.(limit) ?? `No answer to ${method} within ${String(ms)} ms.`;
}
