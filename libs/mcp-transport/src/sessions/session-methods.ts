import { Injectable } from '@nestjs/common';
import { Subscriptions, uriIn, type Context, type Handler } from '@toolway/dispatch';
import { isJsonObject, isLogLevel, LOG_LEVELS, resultOf, RpcCode, RpcError, type Request } from '@toolway/protocol';
import { SessionCopies, type Wish } from '../replicas/session-copies.ts';
import { SessionWatcher } from './session-watcher.ts';
import type { Wishes } from './session.entity.ts';
import { ANNOUNCED, type Session } from './session.ts';

const MAX_NAME_LENGTH = 100;

function nameIn(clientInfo: unknown): string {
  const parts = isJsonObject(clientInfo) ? [clientInfo.name, clientInfo.version] : [];
  // Joining copies, and so lets go of the request.
  return parts.flatMap((part) => (typeof part === 'string' ? part.slice(0, MAX_NAME_LENGTH) : [])).join(' ');
}

/** The legacy methods that change a session, and reach no server by themselves. */
@Injectable()
export class SessionMethods {
  constructor(
    private readonly subscriptions: Subscriptions,
    private readonly watcher: SessionWatcher,
    private readonly copies: SessionCopies,
  ) {}

  handlerOf(method: string, session: Session | undefined): Handler | undefined {
    switch (method) {
      case 'logging/setLevel':
        return async (context, { params: { value } }) => {
          if (!isLogLevel(value.level)) {
            throw new RpcError(RpcCode.InvalidParams, `"level" must be one of ${LOG_LEVELS.join(', ')}.`);
          }
          if (!session) return resultOf({});
          session.logLevel = value.level;
          await this.note(session, context, { logLevel: value.level });
          return resultOf({});
        };
      case 'resources/subscribe':
        return async (context, { params }) => {
          if (!session)
            throw new RpcError(RpcCode.MethodNotFound, 'A subscription needs a session, and stateless mode has none.');
          const reply = await this.subscriptions.add(session, context, uriIn(params));
          if (reply.kind === 'result') await this.note(session, context, { subscribe: uriIn(params) });
          return reply;
        };
      case 'resources/unsubscribe':
        return async (context, { params }) => {
          if (!session) return resultOf({});
          this.subscriptions.remove(session, uriIn(params));
          await this.note(session, context, { unsubscribe: uriIn(params) });
          return resultOf({});
        };
      default:
        return undefined;
    }
  }

  /** Notes what a client has said of itself, and what an answer has told it of its lists. */
  answered(session: Session, { method, params }: Request): void {
    if (method === 'tools/call') return;
    if (method === 'initialize') session.clientName = nameIn(params.value.clientInfo);
    const lists = method === 'initialize' ? ANNOUNCED : ANNOUNCED.filter((list) => method === `${list}/list`);
    if (lists.length > 0) this.watcher.informed(session, lists);
    if (lists.length === 1) session.listedAt = Date.now();
  }

  /** Gives a resumed session back what it had asked for, as far as it still may have it. */
  async restore(session: Session, { logLevel, subscriptions }: Wishes, context: Context): Promise<void> {
    session.logLevel = logLevel;
    await this.subscriptions.addAll(session, context, subscriptions);
  }

  private note(session: Session, { principal, headers, requestId }: Context, wish: Wish): Promise<void> {
    session.hasNewWishes = true;
    return this.copies.share(session, { principal, path: session.path, headers, requestId }, wish);
  }
}
