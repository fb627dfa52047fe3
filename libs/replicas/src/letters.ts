import type { ErrorCode } from '@toolway/access';

/** Asks for an errand. With no id, no answer is wanted. */
export interface Opening {
  readonly kind: 'open';
  readonly id?: number;
  readonly name: string;
  readonly request: unknown;
}

/** From the replica that asked. `probe` says that it still waits. */
type Urging =
  | { readonly kind: 'probe'; readonly id: number }
  | { readonly kind: 'cancel'; readonly id: number; readonly reason: string };

/** From the replica that was asked. */
export type Answer =
  | { readonly kind: 'event'; readonly id: number; readonly event: unknown }
  | { readonly kind: 'result'; readonly id: number; readonly result?: unknown }
  | { readonly kind: 'refusal'; readonly id: number; readonly code: ErrorCode; readonly message: string }
  | { readonly kind: 'failure'; readonly id: number; readonly cause: string };

export type Letter = Opening | Urging | Answer;

/** Any letter may be lost, so the two ends of a long errand ask after each other this often. */
export const PROBE_MS = 5000;
