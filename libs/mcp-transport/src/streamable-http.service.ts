import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { BATCHING_REVISION, type Revision } from '@toolway/protocol';
import { readBody } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply } from 'fastify';
import { acceptedBy } from './http/accept.ts';
import { EventStream } from './http/event-stream.ts';
import { Heartbeat } from './http/heartbeat.ts';
import { wrongMethod, type McpRequest } from './http/mcp-request.ts';
import { PostResponse } from './http/post-response.ts';
import { Inbox } from './inbox.ts';
import { ModernHttpService } from './modern/modern-http.service.ts';
import { isModernMessage } from './modern/modern-terms.ts';
import { agreedTerms, isStateless, revisionInHeader } from './negotiation.ts';
import type { Terms } from './open-request.ts';
import { checkBatch, isInitialize, needsAnswer, readMessages } from './read-messages.ts';
import { Feed, type Memory } from './sessions/feed.ts';
import { ReplayBuffer } from './sessions/replay-buffer.ts';
import { SessionMethods } from './sessions/session-methods.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import type { Session } from './sessions/session.ts';
import { SessionsService, unknownSession } from './sessions/sessions.service.ts';
import { Visits, type Visit } from './visits.ts';

const SESSION_HEADER = 'mcp-session-id';
const EVENT_ID = /^([rs][\da-f]+)\.(\d{1,15})$/;

/** With no session, no answer to a question could find its way back. */
const statelessTerms = (revision: Revision): Terms => ({ revision, capabilities: {}, logLevel: 'debug' });

/** The Streamable HTTP transport, at `/mcp`. */
@Injectable()
export class StreamableHttpService {
  constructor(
    private readonly visits: Visits,
    private readonly modern: ModernHttpService,
    private readonly sessions: SessionsService,
    private readonly sessionMethods: SessionMethods,
    private readonly watcher: SessionWatcher,
    private readonly buffer: ReplayBuffer,
    private readonly inbox: Inbox,
    private readonly heartbeat: Heartbeat,
    private readonly settings: SettingsService,
  ) {}

  serve(request: McpRequest, reply: FastifyReply): Promise<void> {
    const visit = this.visits.of(request);
    const stateless = isStateless(request.headers, this.settings.current);
    if (request.method === 'POST') return this.post(request, reply, visit, stateless);
    if (stateless) throw wrongMethod('POST', 'In stateless mode there is no session, and only POST is served.');
    if (!request.headers[SESSION_HEADER]) {
      throw wrongMethod(
        'POST',
        'With no session, only POST is served. A client of the SSE transport connects to /sse.',
      );
    }
    if (request.method === 'GET') return this.listen(reply, visit);
    if (request.method === 'DELETE') return this.end(reply, visit);
    throw wrongMethod('GET, POST, DELETE', 'This is an MCP endpoint. It serves GET, POST and DELETE.');
  }

  private async post(request: McpRequest, reply: FastifyReply, visit: Visit, stateless: boolean): Promise<void> {
    const { headers } = visit;
    const accepted = acceptedBy(headers.accept);
    const settings = this.settings.current;
    const body = await readBody(request.raw, settings['limits.requestBytes']);
    const posted = readMessages(body, settings['limits.jsonDepth']);
    const isAnswered = needsAnswer(posted);
    if (isAnswered) this.inbox.checkOpen();
    if (isModernMessage(posted, headers)) return this.modern.serve(posted, visit, accepted, reply);

    let session: Session | undefined;
    let terms: Terms;
    if (isInitialize(posted)) {
      const { revision, capabilities } = agreedTerms(posted);
      if (!stateless) session = this.sessions.open(visit, 'http', revision, capabilities);
      if (session) reply.raw.setHeader(SESSION_HEADER, session.id);
      terms = session ?? statelessTerms(revision);
    } else {
      const named = revisionInHeader(headers);
      if (!stateless) session = this.held(visit) ?? (await this.resumed(visit));
      terms = session ?? statelessTerms(named ?? BATCHING_REVISION);
      checkBatch(posted, terms.revision);
    }

    const sender = { visit, terms, session };
    const { raw } = reply.hijack();
    if (isAnswered) {
      const response = new PostResponse(raw, accepted, this.heartbeat, session, this.buffer);
      response.finish(await this.inbox.receive(posted, sender, response));
    } else {
      await this.inbox.receive(posted, sender);
      raw.writeHead(202, { 'content-length': 0 }).end();
    }
  }

  /** Opens the session's own stream, or takes up the stream that `Last-Event-ID` names. */
  private async listen(reply: FastifyReply, visit: Visit): Promise<void> {
    revisionInHeader(visit.headers);
    const session = this.held(visit) ?? (await this.resumed(visit));
    const memory = { buffer: this.buffer, sessionLabel: session.label, revision: session.revision };
    const open = (): EventStream => new EventStream(reply.hijack().raw, this.heartbeat);
    const [, name = 's', number] = EVENT_ID.exec(String(visit.headers['last-event-id'])) ?? [];
    const after = Number(number);

    const live = session.requestFeeds?.get(name);
    if (live) live.attach(open(), after);
    else if (name.startsWith('s')) {
      this.inbox.checkOpen();
      this.watcher.attach(session, open(), memory, name === session.feed?.name ? after : undefined);
    } else await this.sendRest(reply, memory, name, after);
  }

  private async sendRest(reply: FastifyReply, memory: Memory, name: string, after: number): Promise<void> {
    const rest = Feed.restOf(memory, name, after);
    if (!rest) throw new HubError('invalid_request', 'That stream can no longer be resumed. Its request may have run.');
    // The SDK's client resumes any stream that ends with no result, and only this status makes it stop.
    if (rest.length === 0) return reply.status(204).send();
    const stream = new EventStream(reply.hijack().raw, this.heartbeat);
    for (const { message, id } of rest) stream.send(message, id);
    stream.end();
  }

  private async end(reply: FastifyReply, visit: Visit): Promise<void> {
    const session = this.held(visit) ?? (await this.resumed(visit));
    await this.sessions.end(session, 'the client ended it');
    await reply.send();
  }

  private held(visit: Visit): Session | undefined {
    const session = this.sessions.find(sessionIdOf(visit), 'http', visit.principal);
    if (session && session.endpointId !== visit.endpoint.id) throw unknownSession();
    return session;
  }

  private async resumed(visit: Visit): Promise<Session> {
    this.inbox.checkOpen();
    const { session, wishes } = await this.sessions.resume(sessionIdOf(visit), visit);
    if (wishes) {
      // As a request of the session, so that it stops if the session does.
      const request = this.inbox.requestOf('null', { visit, terms: session, session });
      (session.requests ??= new Set()).add(request);
      void this.sessionMethods.restore(session, wishes, request).then(() => session.requests?.delete(request));
    }
    return session;
  }
}

function sessionIdOf({ headers }: Visit): string {
  const id = headers[SESSION_HEADER];
  if (id) return String(id);
  throw new HubError(
    'session_required',
    'Send "initialize" first, then its Mcp-Session-Id header. To work without a session, send the header "x-mcp-session-mode: stateless".',
  );
}
