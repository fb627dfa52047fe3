import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { LEGACY_REVISIONS } from '@toolway/protocol';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { readBody } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply } from 'fastify';
import { EventStream } from './http/event-stream.ts';
import { Heartbeat } from './http/heartbeat.ts';
import { wrongMethod, type McpRequest } from './http/mcp-request.ts';
import { Inbox } from './inbox.ts';
import { agreedTerms } from './negotiation.ts';
import { checkBatch, isInitialize, MalformedMessage, needsAnswer, readMessages, type Posted } from './read-messages.ts';
import { SessionWatcher } from './sessions/session-watcher.ts';
import { SessionsService, unknownSession } from './sessions/sessions.service.ts';
import { Visits, type Arrival, type PackedVisit } from './visits.ts';

interface Post {
  readonly id: string;
  readonly visit: PackedVisit;
  readonly body: string;
}

/** The HTTP with SSE transport of revision 2024-11-05: a stream at `/sse`, and messages posted to `/messages`. */
@Injectable()
export class SseService {
  /** All of a session runs on the replica that has its stream. */
  private readonly handedOver: Errand<Post>;

  constructor(
    private readonly visits: Visits,
    private readonly sessions: SessionsService,
    private readonly watcher: SessionWatcher,
    private readonly inbox: Inbox,
    private readonly heartbeat: Heartbeat,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
    private readonly replicas: Replicas,
    errands: Errands,
  ) {
    this.handedOver = errands.define('sessions.post', (post: Post, { checkFresh }) => {
      checkFresh();
      this.takeOver(post);
    });
  }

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
    const { principal, headers, query } = request;
    const id = query.sessionId;
    if (typeof id !== 'string') {
      throw new HubError('session_required', 'Open /sse first, and post to the address in its "endpoint" event.');
    }
    const body = await readBody(request.raw, this.settings.current['limits.requestBytes']);
    const arrival = { principal, path: '', headers, requestId: request.id };
    const home = this.sessions.peek(id) ? undefined : this.replicas.find(this.sessions.homeOf(id, principal));
    if (home) {
      // What is malformed is refused here, in the words that it would get there.
      this.read(body);
      await this.handedOver.ask(home, { id, visit: this.visits.pack(arrival), body: body.toString() });
    } else this.accept(id, arrival, body);
    reply.hijack().raw.writeHead(202, { 'content-length': 0 }).end();
  }

  private takeOver({ id, visit, body }: Post): void {
    try {
      this.accept(id, { ...visit, principal: this.visits.principalOf(visit) }, Buffer.from(body));
    } catch (error) {
      throw error instanceof MalformedMessage ? new HubError('invalid_request', error.message) : error;
    }
  }

  private accept(id: string, arrival: Arrival, body: Buffer): void {
    const session = this.sessions.find(id, 'sse', arrival.principal);
    const visit = session && this.visits.at({ ...arrival, path: session.path });
    if (!session || visit?.endpoint.id !== session.endpointId) throw unknownSession();

    const posted = this.read(body);
    if (needsAnswer(posted)) this.inbox.checkOpen();
    if (isInitialize(posted)) Object.assign(session, agreedTerms(posted));
    checkBatch(posted, session.revision);

    void this.inbox.receive(posted, { visit, terms: session, session }, session).then((answer) => {
      if (answer !== undefined) session.send(answer);
    });
  }

  private read(body: Buffer): Posted {
    return readMessages(body, this.settings.current['limits.jsonDepth']);
  }
}
