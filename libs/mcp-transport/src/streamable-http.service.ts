import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { BATCHING_REVISION } from '@toolway/protocol';
import { SettingsService } from '@toolway/settings';
import { ViewsService } from '@toolway/view';
import type { FastifyReply } from 'fastify';
import { acceptedBy } from './http/accept.ts';
import { EventStream } from './http/event-stream.ts';
import { Heartbeat } from './http/heartbeat.ts';
import { pathOf, wrongMethod, type McpRequest } from './http/mcp-request.ts';
import { PostResponse } from './http/post-response.ts';
import { readBody } from './http/read-body.ts';
import { Inbox } from './inbox.ts';
import { agreedRevision, isStateless, revisionInHeader } from './negotiation.ts';
import { checkBatch, isInitialize, needsAnswer, readMessages } from './read-messages.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import type { Session } from './sessions/session.ts';
import { SessionsService, unknownSession, type Visit } from './sessions/sessions.service.ts';

const SESSION_HEADER = 'mcp-session-id';

/** The Streamable HTTP transport, at `/mcp`. */
@Injectable()
export class StreamableHttpService {
  constructor(
    private readonly views: ViewsService,
    private readonly sessions: SessionsService,
    private readonly watcher: SessionWatcher,
    private readonly inbox: Inbox,
    private readonly heartbeat: Heartbeat,
    private readonly settings: SettingsService,
  ) {}

  serve(request: McpRequest, reply: FastifyReply): Promise<void> {
    const path = pathOf(request);
    const visit = { principal: request.principal, path, endpoint: this.views.endpointAt(path) };
    const stateless = isStateless(request.headers, this.settings.current);
    if (request.method === 'POST') return this.post(request, reply, visit, stateless);
    if (stateless) throw wrongMethod('POST', 'In stateless mode there is no session, and only POST is served.');
    if (request.method === 'GET') return this.listen(request, reply, visit);
    if (request.method === 'DELETE') return this.end(request, reply, visit);
    throw wrongMethod('GET, POST, DELETE', 'This is an MCP endpoint. It serves GET, POST and DELETE.');
  }

  private async post(request: McpRequest, reply: FastifyReply, visit: Visit, stateless: boolean): Promise<void> {
    const accepted = acceptedBy(request.headers.accept);
    const settings = this.settings.current;
    const body = await readBody(request.raw, settings['limits.requestBytes']);
    const posted = readMessages(body, settings['limits.jsonDepth']);
    const isAnswered = needsAnswer(posted);
    if (isAnswered) this.inbox.checkOpen();

    let session: Session | undefined;
    let revision;
    if (isInitialize(posted)) {
      revision = agreedRevision(posted);
      if (!stateless) session = this.sessions.open(visit, 'http', revision);
      if (session) reply.raw.setHeader(SESSION_HEADER, session.id);
    } else {
      const named = revisionInHeader(request.headers);
      if (!stateless) session = this.held(request, visit) ?? (await this.resumed(request, visit));
      revision = session?.revision ?? named ?? BATCHING_REVISION;
      checkBatch(posted, revision);
    }

    const sender = { principal: visit.principal, endpoint: visit.endpoint, revision, session };
    reply.hijack();
    if (isAnswered) {
      const response = new PostResponse(reply.raw, accepted, this.heartbeat, session);
      response.finish(await this.inbox.receive(posted, sender, response));
    } else {
      await this.inbox.receive(posted, sender);
      reply.raw.writeHead(202, { 'content-length': 0 }).end();
    }
  }

  private async listen(request: McpRequest, reply: FastifyReply, visit: Visit): Promise<void> {
    revisionInHeader(request.headers);
    const session = this.held(request, visit) ?? (await this.resumed(request, visit));
    this.inbox.checkOpen();
    this.watcher.attach(session, new EventStream(reply.hijack().raw, this.heartbeat));
  }

  private async end(request: McpRequest, reply: FastifyReply, visit: Visit): Promise<void> {
    const session = this.held(request, visit) ?? (await this.resumed(request, visit));
    await this.sessions.end(session, 'the client ended it');
    await reply.send();
  }

  private held(request: McpRequest, { principal, endpoint }: Visit): Session | undefined {
    const session = this.sessions.find(sessionIdOf(request), 'http', principal);
    if (session && session.endpointId !== endpoint.id) throw unknownSession();
    return session;
  }

  private resumed(request: McpRequest, visit: Visit): Promise<Session> {
    this.inbox.checkOpen();
    return this.sessions.resume(sessionIdOf(request), visit);
  }
}

function sessionIdOf({ headers, method }: McpRequest): string {
  const id = headers[SESSION_HEADER];
  if (id) return String(id);
  const otherwise =
    method === 'GET'
      ? 'A client of the older SSE transport connects to /sse instead.'
      : 'To work without a session, send the header "x-mcp-session-mode: stateless".';
  throw new HubError('session_required', `Send "initialize" first, then its Mcp-Session-Id header. ${otherwise}`);
}
