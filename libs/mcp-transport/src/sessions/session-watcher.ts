import { Injectable } from '@nestjs/common';
import { PrincipalsService } from '@toolway/auth';
import { CatalogService } from '@toolway/catalog';
import { ListsService } from '@toolway/dispatch';
import { Supervisor } from '@toolway/supervision';
import { ViewsService, type View } from '@toolway/view';
import type { EventStream } from '../http/event-stream.ts';
import { RemoteStreams } from '../replicas/remote-streams.ts';
import { Feed, type Memory } from './feed.ts';
import type { Position } from './position.ts';
import { ANNOUNCED, type Announced, type Session } from './session.ts';
import { SessionsService } from './sessions.service.ts';

/**
 * The replica with the stream announces changes. One that has just given a list may have been behind it,
 * so for this long it announces them too.
 */
const JUST_LISTED_MS = 30_000;

const changeOf = (list: string): string => `notifications/${list}/list_changed`;

/** Tells each client when its own lists have changed, and closes the sessions that have lost their access. */
@Injectable()
export class SessionWatcher {
  constructor(
    private readonly sessions: SessionsService,
    private readonly lists: ListsService,
    private readonly streams: RemoteStreams,
    views: ViewsService,
    principals: PrincipalsService,
    catalog: CatalogService,
    supervisor: Supervisor,
  ) {
    const reviewAll = (): void => {
      for (const session of sessions.all) this.review(session);
    };
    views.events.on('changed', reviewAll);
    principals.events.on('expired', reviewAll);

    // On its own endpoint a server is taken at its word, once the list has been read again.
    const announced = new Set<string>();
    supervisor.events.on('notification', (serverId, { method }) => {
      if (ANNOUNCED.some((list) => method === changeOf(list))) announced.add(serverId + method);
    });
    catalog.events.on('read', (serverId, kind) => {
      if (kind === 'resourceTemplates' || !announced.delete(serverId + changeOf(kind))) return;
      for (const session of sessions.all) {
        if (!session.endpointId.includes(serverId) || !session.view()?.directServer) continue;
        if (kind in session.known) session.known[kind] = '';
        this.review(session);
      }
    });
  }

  /** Makes this the session's own stream. With a position, the events since then are sent again. */
  attach(session: Session, stream: EventStream, memory?: Memory, position?: Position): void {
    const feed = (session.feed ??= new Feed('s', memory));
    feed.attach(stream, position?.name === feed.name ? position.after : undefined);
    if (session.transport === 'http') void this.streams.takeOver(session, position);
    stream.onClose(() => {
      session.usedAt = Date.now();
      if (session.transport !== 'http') this.sessions.release(session, 'the client left');
      else if (session.feed === feed && !feed.stream) this.streams.tellClosed(session);
    });
    this.review(session);
  }

  /** The client knows these lists as they are now, and wants to hear when they change. */
  informed(session: Session, lists: readonly Announced[]): void {
    const view = session.view();
    if (view) for (const list of lists) session.known[list] = this.fingerprint(view, list);
  }

  review(session: Session): void {
    const view = session.view();
    if (!view) this.sessions.release(session, 'its key or its endpoint is gone');
    const isOwed = session.remote?.isOpen() && Date.now() - session.listedAt < JUST_LISTED_MS;
    if (!view || !(session.feed?.stream ?? isOwed)) return;
    for (const list of ANNOUNCED.filter((one) => one in session.known)) {
      const fingerprint = this.fingerprint(view, list);
      if (fingerprint !== session.known[list]) session.push(changeOf(list), undefined, true);
      session.known[list] = fingerprint;
    }
  }

  private fingerprint(view: View, list: Announced): string {
    const own = this.lists.fingerprint(view, list);
    return list === 'resources' ? own + this.lists.fingerprint(view, 'resourceTemplates') : own;
  }
}
