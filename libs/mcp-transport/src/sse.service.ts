import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { LEGACY_REVISIONS } from '@toolway/protocol';
import { readBody } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply } from 'fastify';
import { EventStream } from './http/event-stream.ts';
import { Heartbeat } from './http/heartbeat.ts';
import { wrongMethod, type McpRequest } from './http/mcp-request.ts';
import { Inbox } from './inbox.ts';
import { agreedTerms } from './negotiation.ts';
import { checkBatch, isInitialize, needsAnswer, readMessages } from './read-messages.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import { SessionsService, unknownSession } from './sessions/sessions.service.ts';
import { Visits } from './visits.ts';

/** The HTTP with SSE transport of revision 2024-11-05: a stream at `/sse`, and messages posted to `/messages`. */
@Injectable()
export class SseService {
  constructor(
    private readonly visits: Visits,
    private readonly sessions: SessionsService,
    private readonly watcher: SessionWatcher,
    private readonly inbox: Inbox,
    private readonly heartbeat: Heartbeat,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {}

  connect(request: McpRequest, reply: FastifyReply): void {
    const visit = this.visits.of(request);
    // A client that tries Streamable HTTP first takes this 405 as its cue to fall back.
    if (request.method !== 'GET') throw wrongMethod('GET', 'This is the SSE transport. Streamable HTTP is at /mcp.');
    this.inbox.checkOpen();
    const session = this.sessions.open(visit, 'sse', LEGACY_REVISIONS[0]);
    const stream = new EventStream(reply.hijack().raw, this.heartbeat);
    stream.send(`${this.environment.publicPath}/messages?sessionId=${session.id}`, undefined, 'endpoint');
    this.watcher.attach(session, stream);
  }

  async post(request: McpRequest, reply: FastifyReply): Promise<void> {
    if (request.method !== 'POST') throw wrongMethod('POST', 'Messages are sent with POST.');
    const { principal, query } = request;
    if (typeof query.sessionId !== 'string') {
      throw new HubError('session_required', 'Open /sse first, and post to the address in its "endpoint" event.');
    }
    const settings = this.settings.current;
    const body = await readBody(request.raw, settings['limits.requestBytes']);
    const session = this.sessions.find(query.sessionId, 'sse', principal);
    const visit = session && this.visits.of(request, session.path);
    if (!session || visit?.endpoint.id !== session.endpointId) throw unknownSession();

    const posted = readMessages(body, settings['limits.jsonDepth']);
    if (needsAnswer(posted)) this.inbox.checkOpen();
    if (isInitialize(posted)) Object.assign(session, agreedTerms(posted));
    checkBatch(posted, session.revision);

    reply.hijack().raw.writeHead(202, { 'content-length': 0 }).end();
    const answer = await this.inbox.receive(posted, { visit, terms: session, session }, session);
    if (answer !== undefined) session.send(answer);
  }
}
