import { notificationText, RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import type { Handshake } from './upstream.ts';

export const INITIALIZED = notificationText('notifications/initialized');

/** Carries messages between the hub and one server. */
export interface Transport {
  readonly pid?: number | undefined;
  /** Reaches the server, calls the host's `initialize`, and confirms it with `INITIALIZED`. */
  connect(): Promise<Handshake>;
  /** Never throws: a request that cannot be carried is failed through the host. */
  send(text: JsonText, requestId?: number): void;
  /** Nobody waits for this request any more. */
  release?(requestId: number): void;
  /** Called once, whether or not `connect` has finished. */
  close(): Promise<void>;
}

/** What a transport reports to. */
export interface TransportHost {
  readonly maxMessageBytes: number;
  /** Sends `initialize` through the transport before it returns, and checks the reply. */
  initialize(): Promise<Handshake>;
  receive(text: string): void;
  awaits(requestId: number): boolean;
  fail(requestId: number, error: RpcError): void;
  stderr(line: string): void;
  warn(line: string): void;
  /** The connection is unusable. */
  lose(cause: string): void;
}

/** A failure told in two ways: `message` may reach any client, while `detail` may name hosts and quote the server. */
export class TransportError extends RpcError {
  constructor(
    message: string,
    readonly detail: string,
    readonly status?: number,
  ) {
    super(RpcCode.ServerUnavailable, message);
  }
}

export function causeOf(error: unknown): string {
  if (error instanceof TransportError) return error.detail;
  return error instanceof Error ? error.message : String(error);
}
