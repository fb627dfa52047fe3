import type { Principal } from '@toolway/access';
import type { CallEntity, Outcome } from './call.entity.ts';

export interface Call {
  /** When it began, in milliseconds since 1970. */
  readonly at: number;
  readonly durationMs: number;
  readonly outcome: Outcome;
  /** Of the JSON-RPC error that it ended in, the server's or the hub's. */
  readonly errorCode?: number | undefined;
  readonly principal: Principal;
  readonly endpoint: string;
  readonly server: { readonly id: string; readonly name: string } | undefined;
  /** The instance that it reached. */
  readonly instanceId: string | undefined;
  readonly kind: CallEntity['kind'];
  readonly name: string;
  /** Sealed. */
  payloads?: { readonly request: string; readonly response: string | undefined };
}
