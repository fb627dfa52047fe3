import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { capabilitiesOf, MAX_SUBSCRIPTIONS, Subscriptions } from '@toolway/dispatch';
import {
  MODERN_REVISION,
  responseText,
  RpcCode,
  RpcError,
  toJsonText,
  type Notification,
  type Reply,
  type Request,
} from '@toolway/protocol';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Accepted } from '../http/accept.ts';
import { EventStream } from '../http/event-stream.ts';
import { Heartbeat } from '../http/heartbeat.ts';
import { PostResponse } from '../http/post-response.ts';
import { UnreadAnswers } from '../http/unread-answers.ts';
import { Inbox } from '../inbox.ts';
import type { Sender } from '../open-request.ts';
import { MalformedMessage } from '../read-messages.ts';
import { Feed } from '../sessions/feed.ts';
import { SessionWatcher } from '../sessions/session-watcher.ts';
import { ANNOUNCED } from '../sessions/session.ts';
import { SessionsService } from '../sessions/sessions.service.ts';
import type { Visit } from '../visits.ts';
import { modernTerms } from './modern-terms.ts';

const STATUS = new Map<unknown, number>([
  [RpcCode.MethodNotFound, 404],
  [RpcCode.HeaderMismatch, 400],
  [RpcCode.MissingCapability, 400],
  [RpcCode.UnsupportedRevision, 400],
]);

const statusOf = ({ kind, value }: Reply): number | undefined => (kind === 'error' ? STATUS.get(value.code) : 200);

const filterSchema = z.object({
  toolsListChanged: z.boolean().optional(),
  promptsListChanged: z.boolean().optional(),
  resourcesListChanged: z.boolean().optional(),
  resourceSubscriptions: z.array(z.string()).max(MAX_SUBSCRIPTIONS).default([]),
});

/** Streamable HTTP in the modern era, where each POST stands alone and closing it cancels it. */
@Injectable()
export class ModernHttpService {
  constructor(
    private readonly inbox: Inbox,
    private readonly sessions: SessionsService,
    private readonly watcher: SessionWatcher,
    private readonly subscriptions: Subscriptions,
    private readonly heartbeat: Heartbeat,
    private readonly unread: UnreadAnswers,
  ) {}

  async serve(message: Request | Notification, visit: Visit, accepted: Accepted, reply: FastifyReply): Promise<void> {
    if (message.kind === 'notification') return reply.status(202).send();
    const sender = { visit, terms: modernTerms(message, visit.headers), session: undefined };
    if (message.method === 'subscriptions/listen') return this.listen(message, sender, accepted, reply);

    const { raw } = reply.hijack();
    const response = new PostResponse(raw, accepted, this.heartbeat);
    const request = this.inbox.requestOf(message.id, sender, response);
    raw.on('close', () => request.outlet && request.withdraw('The client closed its request.'));
    const answer = await this.inbox.answer(request, message);
    const text = responseText(message.id, answer);
    this.unread.add(visit.principal.id, raw, text);
    response.finish(text, statusOf(answer));
  }

  private async listen(
    { id, params }: Request,
    sender: Sender,
    accepted: Accepted,
    reply: FastifyReply,
  ): Promise<void> {
    const filter = filterSchema.safeParse(params.value.notifications).data;
    if (!filter) {
      const cause = `"notifications" must be a filter, with ${MAX_SUBSCRIPTIONS} resourceSubscriptions at most.`;
      throw new MalformedMessage(new RpcError(RpcCode.InvalidParams, cause), id);
    }
    if (!accepted.toleratesStream)
      throw new HubError('not_acceptable', 'The Accept header must allow text/event-stream.');
    const session = this.sessions.open(sender.visit, 'listen', MODERN_REVISION);
    session.subscriptionId = id;
    const request = this.inbox.requestOf(id, sender);
    session.hold(request);
    const stream = new EventStream(reply.hijack().raw, this.heartbeat, true);
    stream.onClose(() => this.sessions.release(session, 'the client left'));

    const view = session.view();
    const lists = ANNOUNCED.filter((list) => filter[`${list}ListChanged`] && view && capabilitiesOf(view)[list]);
    this.watcher.informed(session, lists);
    const uris = await this.subscriptions.addAll(session, request, [...new Set(filter.resourceSubscriptions)]);
    if (request.signal.reason !== undefined) {
      stream.end();
      return;
    }

    // Only now is there a feed, so that nothing comes before the acknowledgement.
    const notifications = {
      ...Object.fromEntries(lists.map((list) => [`${list}ListChanged`, true])),
      ...(uris.length > 0 && { resourceSubscriptions: uris }),
    };
    session.feed = new Feed('s');
    session.feed.attach(stream);
    session.push('notifications/subscriptions/acknowledged', toJsonText({ notifications }));
    this.watcher.review(session);
  }
}
