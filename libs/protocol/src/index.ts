export { CancelSignal, type Caller } from './caller.ts';
export * from './json-text.ts';
export { LineReader } from './line-reader.ts';
export * from './messages.ts';
export { Peer, type PeerHandlers, type RequestOptions } from './peer.ts';
export * from './revisions.ts';
export { RpcCode, RpcError } from './rpc-error.ts';
export { toolResultFor } from './older-content.ts';
export { Waiters } from './waiters.ts';
