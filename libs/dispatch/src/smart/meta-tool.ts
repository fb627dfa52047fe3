import { resultOf, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import type { View } from '@toolway/view';
import type { Context } from '../context.ts';

/** A tool of the hub's own. */
export interface MetaTool {
  readonly name: string;
  /** Its definition without the name, or nothing where it is not listed. It can be called all the same. */
  describe(view: View): JsonObject | undefined;
  /** `params` is the whole of the request's, of which `args` is a member. Throws an `RpcError` for bad input. */
  run(context: Context, args: Payload, params: Payload): Promise<Reply>;
}

export const textResult = (text: string, isError?: true): Reply =>
  resultOf({ content: [{ type: 'text', text }], isError });
