import type { Principal } from '@toolway/access';
import type { Context } from '@toolway/dispatch';
import {
  CancelSignal,
  errorOf,
  isModern,
  isWanted,
  membersOf,
  notificationText,
  parseJson,
  refusalOf,
  toJsonText,
  withMembers,
  type JsonObject,
  type JsonText,
  type LogLevel,
  type Reply,
  type Revision,
} from '@toolway/protocol';
import type { Span } from '@toolway/tracing';
import type { Endpoint } from '@toolway/view';
import { Questions, unanswered } from './sessions/questions.ts';
import { newLabel, type Session } from './sessions/session.ts';
import type { Visit } from './visits.ts';

/** Where the messages that belong to a request go. */
export interface Outlet {
  /** For what a client that has fallen behind can do without. */
  offer(message: JsonText): void;
  /** Says whether there was a way to the client. */
  send(message: JsonText): boolean;
}

/** What a client has said of itself: in its session, or in the modern era in this very request. */
export interface Terms {
  readonly revision: Revision;
  readonly capabilities: JsonObject;
  readonly logLevel: LogLevel | undefined;
}

/** Where a message has come from. */
export interface Sender {
  readonly visit: Visit;
  readonly terms: Terms;
  readonly session: Session | undefined;
}

/** A request that has not been answered yet. */
export class OpenRequest implements Context, Visit {
  /** Kept current, since its grants may change while the request waits. */
  principal: Principal;
  readonly path: string;
  readonly endpoint: Endpoint;
  readonly headers: Visit['headers'];
  readonly requestId: string;
  span: Span | undefined;
  readonly revision: Revision;
  readonly capabilities: JsonObject;
  readonly session: Session | undefined;
  readonly signal = new CancelSignal();
  /** The client has cancelled it, and so expects no answer. */
  isWithdrawn = false;
  isMovable = false;
  /** Another replica has its connection. */
  isTransferred = false;
  private readonly terms: Terms;

  constructor(
    readonly id: JsonText,
    { visit, terms, session }: Sender,
    /** Once the request is answered, what still comes for it takes the session's stream. */
    public outlet: Outlet | undefined,
    private readonly questionTimeoutMs: number,
    private readonly replicaId: string,
  ) {
    this.principal = visit.principal;
    this.path = visit.path;
    this.endpoint = visit.endpoint;
    this.headers = visit.headers;
    this.requestId = visit.requestId;
    this.revision = terms.revision;
    this.capabilities = terms.capabilities;
    this.terms = terms;
    this.session = session;
  }

  get client(): object {
    return this.session ?? this;
  }

  get logLevel(): LogLevel | undefined {
    return this.terms.logLevel;
  }

  withdraw(reason: string): void {
    this.isWithdrawn = true;
    this.signal.cancel(reason);
  }

  notify(method: string, params: JsonText): void {
    if (method === 'notifications/message' && !isWanted((parseJson(params) as JsonObject).level, this.logLevel)) return;
    if (method === 'notifications/elicitation/complete' && isModern(this.revision)) return;
    this.outlet?.offer(notificationText(method, params));
  }

  ask(method: string, params: JsonText, signal: CancelSignal): Promise<Reply> {
    const { session } = this;
    const refusal = refusalOf(this.capabilities, method, params);
    if (refusal) return Promise.resolve(errorOf(refusal));
    if (!session) return Promise.resolve(unanswered('A client with no session cannot be asked.'));
    const send = (message: JsonText): boolean => this.outlet?.send(message) ?? false;
    const how = { send, signal, timeoutMs: this.questionTimeoutMs };
    return (session.questions ??= new Questions(this.replicaId)).ask(method, withElicitationId(params), how);
  }
}

/** A legacy client requires an id of a URL elicitation, and a modern server gives none. */
function withElicitationId(params: JsonText): JsonText {
  const members = membersOf(params);
  const isLacking = members.get('mode') === '"url"' && !members.has('elicitationId');
  return isLacking ? withMembers(params, { elicitationId: toJsonText(newLabel()) }) : params;
}
