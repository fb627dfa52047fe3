import { RpcCode, RpcError } from '@toolway/protocol';
import type { TransportHost } from './transport.ts';

const VERSION = String.raw`"jsonrpc":"2\.0"`;
const ID = String.raw`"id":"?(\d+)"?`;
const REPLY_START = new RegExp(String.raw`^\{(?:${VERSION},)?(?:${ID},)?(?:${VERSION},)?"(?:result|error)":`);
const REPLY_END = new RegExp(String.raw`,${ID}(?:,${VERSION})?\}$`);

export const tooLarge = (maxBytes: number): RpcError =>
  new RpcError(
    RpcCode.InternalError,
    `The server sent a message of more than ${maxBytes} bytes (setting limits.upstreamMessageBytes).`,
  );

/** Reports a dropped message, and fails its call if its first or last bytes show that it is a reply, and to what. */
export function reportOversized(host: TransportHost, head: string, tail: string): void {
  const error = tooLarge(host.maxMessageBytes);
  const start = REPLY_START.exec(head.replace(/\s/g, ''));
  const id = start && (start[1] ?? REPLY_END.exec(tail.replace(/\s/g, ''))?.[1]);
  host.warn(error.message);
  if (id) host.fail(Number(id), error);
}
