import { Injectable } from '@nestjs/common';
import { Subscriptions, uriIn, type Context, type Handler } from '@toolway/dispatch';
import { isJsonObject, isLogLevel, LOG_LEVELS, resultOf, RpcCode, RpcError, type Request } from '@toolway/protocol';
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
  ) {}

  handlerOf(method: string, session: Session | undefined): Handler | undefined {
    switch (method) {
      case 'logging/setLevel':
        return (_, { params: { value } }) => {
          if (!isLogLevel(value.level)) {
            throw new RpcError(RpcCode.InvalidParams, `"level" must be one of ${LOG_LEVELS.join(', ')}.`);
          }
          if (session) [session.logLevel, session.hasNewWishes] = [value.level, true];
          return resultOf({});
        };
      case 'resources/subscribe':
        return async (context, { params }) => {
          if (!session)
            throw new RpcError(RpcCode.MethodNotFound, 'A subscription needs a session, and stateless mode has none.');
          const reply = await this.subscriptions.add(session, context, uriIn(params));
          session.hasNewWishes = true;
          return reply;
        };
      case 'resources/unsubscribe':
        return (_, { params }) => {
          if (session) {
            this.subscriptions.remove(session, uriIn(params));
            session.hasNewWishes = true;
          }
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
  }

  /** Gives a resumed session back what it had asked for, as far as it still may have it. */
  async restore(session: Session, { logLevel, subscriptions }: Wishes, context: Context): Promise<void> {
    session.logLevel = logLevel;
    await this.subscriptions.addAll(session, context, subscriptions);
  }
}
