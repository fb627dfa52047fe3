import { RpcCode, RpcError, type LineHandlers } from '@toolway/protocol';
import type { TransportHost } from './transport.ts';

export type OversizeHandlers = Omit<LineHandlers, 'onLine'>;

const VERSION = String.raw`"jsonrpc":"2\.0"`;
const ID = String.raw`"id":"?(\d+)"?`;
const REPLY_START = new RegExp(String.raw`^\{(?:${VERSION},)?(?:${ID},)?(?:${VERSION},)?"(?:result|error)":`);
const REPLY_END = new RegExp(String.raw`,${ID}(?:,${VERSION})?\}$`);

export const tooLarge = (maxBytes: number): RpcError =>
  new RpcError(
    RpcCode.InternalError,
    `The server sent a message of more than ${maxBytes} bytes (setting limits.upstreamMessageBytes).`,
  );

/**
 * Reports a message that is too large, and fails its call as soon as its bytes show that it is a reply, and to what.
 * `prefix` is what may stand in front of a message on this transport.
 */
export function oversizeHandlers(host: TransportHost, prefix: RegExp): OversizeHandlers {
  const failCall = (head: string, tail = ''): void => {
    const start = REPLY_START.exec(head.replace(prefix, '').replace(/\s/g, ''));
    const id = start && (start[1] ?? REPLY_END.exec(tail.replace(/\s/g, ''))?.[1]);
    if (id) host.fail(Number(id), tooLarge(host.maxMessageBytes));
  };
  return {
    onLimit: (head) => {
      host.warn(tooLarge(host.maxMessageBytes).message);
      failCall(head);
    },
    onOverflow: failCall,
  };
}
