import type { JsonText, Payload, Reply, RequestOptions } from '@toolway/protocol';
import type { Upstream } from '@toolway/upstreams';
import type { Context } from '../context.ts';
import type { Route } from '../target.ts';

/** Where a call runs. */
export interface Place {
  readonly upstream: Upstream;
  readonly instanceId: string;
}

/** One request of a client, ready to go to its server. */
export interface Exchange extends Place {
  readonly context: Context;
  readonly route: Route;
  readonly method: string;
  /** The params as the client sent them. */
  readonly given: Payload;
  /** The params for the server, with neither `requestState` nor `inputResponses`. */
  readonly params: JsonText;
  readonly options: RequestOptions;
}

export const needsInput = ({ kind, value }: Reply): boolean =>
  kind === 'result' && value.resultType === 'input_required';
