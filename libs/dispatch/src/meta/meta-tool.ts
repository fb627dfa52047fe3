import { resultOf, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import type { View } from '@toolway/view';
import type { Context } from '../context.ts';

/** The call of a server's tool that a meta-tool has prepared. It is recorded in that one's place. */
export type Handover = () => Promise<Reply>;

/** A tool of the hub's own. */
export interface MetaTool {
  readonly name: string;
  /** Its definition without the name. */
  describe(view: View): JsonObject;
  /** `params` is the whole of the request's, of which `args` is a member. Throws an `RpcError` for bad input. */
  run(context: Context, args: Payload, params: Payload): Promise<Reply | Handover>;
}

export const READ_ONLY = { annotations: { readOnlyHint: true } } as const;

export const textResult = (text: string, isError?: true): Reply =>
  resultOf({ content: [{ type: 'text', text }], isError });

/** Of a `textResult`. */
export const textIn = ({ value }: Reply): string => (value.content as [{ text: string }])[0].text;

export const inputOf = (properties: JsonObject, ...required: string[]): JsonObject => ({
  inputSchema: { type: 'object', properties, required: required.length > 0 ? required : undefined },
});
