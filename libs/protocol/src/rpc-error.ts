/** The codes of JSON-RPC and MCP, then Toolway's, which lie outside the range that JSON-RPC and MCP reserve. */
export const RpcCode = {
  ParseError: -32700,
  InvalidRequest: -32600,
  MethodNotFound: -32601,
  InvalidParams: -32602,
  InternalError: -32603,
  /** Legacy only. */
  ResourceNotFound: -32002,
  UrlElicitationRequired: -32042,
  /** Modern only. */
  HeaderMismatch: -32020,
  MissingCapability: -32021,
  UnsupportedRevision: -32022,
  /** The request was turned away before any method ran; the HTTP status and `data.code` say why. */
  Refused: -31000,
  ServerUnavailable: -31001,
  TimedOut: -31002,
  Cancelled: -31003,
  Unanswered: -31004,
  Limited: -31005,
  /** The caller has no credential for a server that is per user. `data.url` is where to give one. */
  NotConnected: -31006,
} as const;

/** A failure of the hub's own that a peer is told as a JSON-RPC error. A server's errors are relayed as text. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }

  toJSON(): { code: number; message: string; data?: unknown } {
    return { code: this.code, message: this.message, data: this.data };
  }
}
