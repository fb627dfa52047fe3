import {
  BATCHING_REVISION,
  parseMessage,
  RpcCode,
  RpcError,
  type JsonText,
  type Message,
  type Request,
  type Revision,
} from '@toolway/protocol';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** What one POST holds: a message, or a batch of them. */
export type Posted = Message | Message[];

/** A POST that as a whole is no JSON-RPC. */
export class MalformedMessage extends Error {
  constructor(
    readonly error: RpcError,
    readonly id: JsonText = 'null',
  ) {
    super(error.message);
  }
}

function decoded(body: Buffer): string {
  try {
    return utf8.decode(body);
  } catch {
    throw new MalformedMessage(new RpcError(RpcCode.ParseError, 'The message is not valid UTF-8.'));
  }
}

const badBatch = (cause: string): MalformedMessage => new MalformedMessage(new RpcError(RpcCode.InvalidRequest, cause));

export function readMessages(body: Buffer, maxDepth: number): Posted {
  const posted = parseMessage(decoded(body), maxDepth);
  if (!Array.isArray(posted) && posted.kind === 'invalid') throw new MalformedMessage(posted.error, posted.id);
  return posted;
}

export function checkBatch(posted: Posted, revision: Revision): void {
  if (!Array.isArray(posted)) return;
  if (revision !== BATCHING_REVISION) {
    throw badBatch(`Revision ${revision} has no batches. Send each message by itself.`);
  }
  if (posted.some(isInitialize)) throw badBatch('"initialize" must not be part of a batch.');
}

export const isInitialize = (posted: Posted): posted is Request & { method: 'initialize' } =>
  !Array.isArray(posted) && posted.kind === 'request' && posted.method === 'initialize';

export const needsAnswer = (posted: Posted): boolean =>
  Array.isArray(posted) ? posted.some(needsAnswer) : posted.kind === 'request' || posted.kind === 'invalid';
