import {
  notificationText,
  RpcCode,
  RpcError,
  type CallHeaders,
  type JsonText,
  type RequestOptions,
} from '@toolway/protocol';
import { Failure } from './failure.ts';
import type { Handshake } from './upstream.ts';

export const INITIALIZED = notificationText('notifications/initialized');

/** Carries messages between the hub and one server. */
export interface Transport {
  readonly pid?: number | undefined;
  /** Reaches the server, calls the host's `greet`, and confirms a legacy handshake with `INITIALIZED`. */
  connect(): Promise<Handshake>;
  /** What `send` is to be given with a request, and with its cancellation and the answers to its questions. */
  headersFor?(method: string, params: JsonText, options: RequestOptions): CallHeaders | undefined;
  /** Never throws: a request that cannot be carried is failed through the host. */
  send(text: JsonText, requestId?: number, headers?: CallHeaders): void;
  /** Nobody waits for this request any more. */
  release?(requestId: number): void;
  /** Called once, whether or not `connect` has finished. */
  close(): Promise<void>;
}

/** What a transport reports to. */
export interface TransportHost {
  readonly maxMessageBytes: number;
  /** Sends `initialize` or `server/discover` through the transport before it returns, and checks the reply. */
  greet(): Promise<Handshake>;
  /** `origin` is the request on whose own stream the text came, if it came on one. */
  receive(text: string, origin?: number): void;
  awaits(requestId: number): boolean;
  fail(requestId: number, error: RpcError): void;
  stderr(line: string): void;
  warn(line: string): void;
  /** How many lines have gone to the log so far, noise and log messages among them. */
  linesLogged(): number;
  sessionLost(): void;
  sessionRenewed(): void;
  /** A request was refused as a server of the other era would refuse it. */
  doubtEra(): void;
  /** The connection is unusable. */
  lose(failure: Failure): void;
}

/** A failure told in two ways: `message` may reach any client, while `detail` may name hosts and quote the server. */
export class TransportError extends RpcError {
  constructor(
    message: string,
    readonly detail: Failure,
    readonly status?: number,
  ) {
    super(RpcCode.ServerUnavailable, message);
  }
}

export const needsSignIn = (error: unknown): error is TransportError =>
  error instanceof TransportError && error.detail.code === 'needs_sign_in';

export function causeOf(error: unknown): string {
  if (error instanceof TransportError) return error.detail.message;
  return error instanceof Error ? error.message : String(error);
}

/** What has no failure of its own is a server that does not speak as it should. */
export function failureOf(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { code, reason, remedy } =
    error instanceof TransportError
      ? error.detail
      : ({
          code: 'protocol',
          reason: causeOf(error),
          remedy: 'Check "type" and "protocol", or update the server.',
        } as const);
  return new Failure(code, reason, remedy, { cause: error });
}
