import type { Principal } from '@toolway/access';
import type { Caller } from '@toolway/protocol';
import type { Span } from '@toolway/tracing';
import type { Endpoint } from '@toolway/view';

/** What a session has done, for the log. */
export interface Tally {
  /** Names the session in the log. Its id is a credential of sorts, and stays out. */
  readonly label: string;
  /** The id of the replica on which it opened. */
  readonly home: string;
  searches: number;
  calls: number;
}

/** Who makes a request and where, and the way back to them. */
export interface Context extends Caller {
  readonly principal: Principal;
  readonly endpoint: Endpoint;
  readonly session: Tally | undefined;
  /** Of the HTTP request that brought it. */
  readonly requestId: string;
  /** Only while traces are on. */
  readonly span: Span | undefined;
  /** There are other replicas, and the request can be passed on to one. */
  readonly isMovable?: boolean;
}
