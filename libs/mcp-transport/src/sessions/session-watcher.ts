import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { PrincipalsService } from '@toolway/auth';
import { ListsService } from '@toolway/dispatch';
import { notificationText } from '@toolway/protocol';
import { ViewsService, type View } from '@toolway/view';
import type { EventStream } from '../http/event-stream.ts';
import type { Session } from './session.ts';
import { SessionsService } from './sessions.service.ts';

const TOOLS_CHANGED = notificationText('notifications/tools/list_changed');

/** Tells each client when its own list has changed, and closes the sessions that have lost their access. */
@Injectable()
export class SessionWatcher {
  constructor(
    private readonly sessions: SessionsService,
    private readonly principals: PrincipalsService,
    private readonly views: ViewsService,
    private readonly lists: ListsService,
  ) {
    views.events.on('changed', () => {
      for (const session of sessions.all) this.review(session);
    });
  }

  /** Makes this the session's stream. A client that reconnects may have left an older one half open. */
  attach(session: Session, stream: EventStream): void {
    session.stream?.end();
    session.stream = stream;
    stream.onClose(() => {
      if (session.stream !== stream) return;
      session.stream = undefined;
      session.usedAt = Date.now();
      if (session.transport === 'sse') this.sessions.release(session, 'the client left');
    });
    this.review(session);
  }

  /** The client has just been told of its tools. */
  informed(session: Session): void {
    const view = this.viewOf(session);
    if (view) session.knownTools = this.lists.fingerprint(view, 'tools');
  }

  private review(session: Session): void {
    const view = this.viewOf(session);
    if (!view) {
      this.sessions.release(session, 'its key or its endpoint is gone');
      return;
    }
    if (!session.stream || session.knownTools === undefined) return;
    const tools = this.lists.fingerprint(view, 'tools');
    if (tools !== session.knownTools) session.stream.send(TOOLS_CHANGED);
    session.knownTools = tools;
  }

  private viewOf({ principalId, path, endpointId }: Session): View | undefined {
    const principal = this.principals.find(principalId);
    try {
      const endpoint = this.views.endpointAt(path);
      return principal && endpoint.id === endpointId ? this.views.of(endpoint, principal) : undefined;
    } catch (error) {
      if (error instanceof HubError) return undefined;
      throw error;
    }
  }
}
