import type { JsonText, Payload, Reply, RequestOptions } from '@toolway/protocol';
import type { Upstream } from '@toolway/upstreams';
import type { Context } from '../context.ts';
import type { Route } from '../target.ts';

/** One request of a client, ready to go to its server. */
export interface Exchange {
  readonly context: Context;
  readonly route: Route;
  readonly upstream: Upstream;
  readonly method: string;
  /** The params as the client sent them. */
  readonly given: Payload;
  /** The params for the server, with neither `requestState` nor `inputResponses`. */
  readonly params: JsonText;
  readonly options: RequestOptions;
}

export const needsInput = ({ kind, value }: Reply): boolean =>
  kind === 'result' && value.resultType === 'input_required';
