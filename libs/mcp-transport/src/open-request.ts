import type { Principal } from '@toolway/access';
import type { Context } from '@toolway/dispatch';
import { CancelSignal, notificationText, type JsonText, type Revision } from '@toolway/protocol';
import type { Endpoint } from '@toolway/view';
import type { Session } from './sessions/session.ts';

/** Where the notifications that belong to a request go. */
export interface Outlet {
  notify(message: JsonText): void;
}

/** Where a message has come from. */
export interface Sender {
  readonly principal: Principal;
  readonly endpoint: Endpoint;
  readonly revision: Revision;
  readonly session: Session | undefined;
}

/** A request that has not been answered yet. */
export class OpenRequest implements Context {
  /** Kept current, since its grants may change while the request waits. */
  principal: Principal;
  readonly endpoint: Endpoint;
  readonly revision: Revision;
  readonly session: Session | undefined;
  readonly signal = new CancelSignal();
  /** The client has cancelled it, and so expects no answer. */
  isWithdrawn = false;

  constructor(
    readonly id: JsonText,
    sender: Sender,
    private readonly outlet: Outlet | undefined,
  ) {
    this.principal = sender.principal;
    this.endpoint = sender.endpoint;
    this.revision = sender.revision;
    this.session = sender.session;
  }

  notify(method: string, params: JsonText): void {
    this.outlet?.notify(notificationText(method, params));
  }
}
