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
import { UnreadAnswers } from './http/unread-answers.ts';
import { Inbox } from './inbox.ts';
import { ModernHttpService } from './modern/modern-http.service.ts';
import { isModernMessage } from './modern/modern-terms.ts';
import { agreedTerms, isStateless, revisionInHeader } from './negotiation.ts';
import type { Terms } from './open-request.ts';
import { checkBatch, isInitialize, needsAnswer, readMessages } from './read-messages.ts';
import { SessionCopies } from './replicas/session-copies.ts';
import { positionOf } from './sessions/position.ts';
import { ReplayBuffer } from './sessions/replay-buffer.ts';
import { Replays } from './sessions/replays.ts';
import { SessionFinder } from './sessions/session-finder.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import type { Session } from './sessions/session.ts';
import { SessionsService } from './sessions/sessions.service.ts';
import { Visits, type Visit } from './visits.ts';

const SESSION_HEADER = 'mcp-session-id';

/** With no session, no answer to a question could find its way back. */
const statelessTerms = (revision: Revision): Terms => ({ revision, capabilities: {}, logLevel: 'debug' });

/** The Streamable HTTP transport, at `/mcp`. */
@Injectable()
export class StreamableHttpService {
  constructor(
    private readonly visits: Visits,
    private readonly modern: ModernHttpService,
    private readonly sessions: SessionsService,
    private readonly finder: SessionFinder,
    private readonly copies: SessionCopies,
    private readonly replays: Replays,
    private readonly watcher: SessionWatcher,
    private readonly buffer: ReplayBuffer,
    private readonly inbox: Inbox,
    private readonly heartbeat: Heartbeat,
    private readonly unread: UnreadAnswers,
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
      if (!stateless) session = await this.finder.find(sessionIdOf(visit), visit);
      terms = session ?? statelessTerms(named ?? BATCHING_REVISION);
      checkBatch(posted, terms.revision);
    }

    const sender = { visit, terms, session };
    const { raw } = reply.hijack();
    if (isAnswered) {
      const response = new PostResponse(raw, accepted, this.heartbeat, session, this.buffer);
      const answer = await this.inbox.receive(posted, sender, response);
      this.unread.add(visit.principal.id, raw, answer);
      response.finish(answer);
    } else {
      await this.inbox.receive(posted, sender);
      raw.writeHead(202, { 'content-length': 0 }).end();
    }
  }

  /** Opens the session's own stream, or takes up the stream that `Last-Event-ID` names. */
  private async listen(reply: FastifyReply, visit: Visit): Promise<void> {
    revisionInHeader(visit.headers);
    const session = await this.finder.find(sessionIdOf(visit), visit);
    const open = (): EventStream => new EventStream(reply.hijack().raw, this.heartbeat);
    const position = positionOf(visit.headers['last-event-id']);
    if (position?.name.startsWith('r')) {
      // The SDK's client resumes any stream that ends with no result, and only this status makes it stop.
      if (!(await this.replays.resume(session, position, open))) await reply.status(204).send();
      return;
    }
    this.inbox.checkOpen();
    const memory = { buffer: this.buffer, sessionLabel: session.label, revision: session.revision };
    this.watcher.attach(session, open(), memory, position);
  }

  private async end(reply: FastifyReply, visit: Visit): Promise<void> {
    const session = await this.finder.find(sessionIdOf(visit), visit);
    await this.copies.end(session, 'the client ended it');
    await reply.send();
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
