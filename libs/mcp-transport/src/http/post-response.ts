import type { ServerResponse } from 'node:http';
import type { JsonText } from '@toolway/protocol';
import type { Outlet } from '../open-request.ts';
import { Feed } from '../sessions/feed.ts';
import type { ReplayBuffer } from '../sessions/replay-buffer.ts';
import type { Session } from '../sessions/session.ts';
import type { Accepted } from './accept.ts';
import { EventStream, UNBUFFERED } from './event-stream.ts';
import type { Heartbeat, Waiting } from './heartbeat.ts';

const PATIENT_TICKS = 5;

/** The response to a POST of requests: plain JSON, unless there is something to stream or the answer is slow. */
export class PostResponse implements Outlet, Waiting {
  private feed: Feed | undefined;
  private ticks = 0;
  private readonly place: number;

  constructor(
    private readonly response: ServerResponse,
    private readonly accepted: Accepted,
    private readonly heartbeat: Heartbeat,
    /** With a session, a stream can be resumed, and a client that reads only JSON is reached on the session's own. */
    private readonly session?: Session,
    private readonly buffer?: ReplayBuffer,
  ) {
    this.place = heartbeat.waiting.add(this);
  }

  offer(message: JsonText): void {
    (this.accepted.stream ? this.streamed() : this.session)?.offer(message);
  }

  send(message: JsonText): boolean {
    if (!this.accepted.stream || (!this.feed && this.response.destroyed)) return this.session?.send(message) ?? false;
    this.streamed().send(message);
    return true;
  }

  tick(): void {
    if (++this.ticks % PATIENT_TICKS !== 0) return;
    if (this.accepted.stream) return void this.streamed();
    if (!this.response.headersSent) this.response.writeHead(200, { 'content-type': 'application/json', ...UNBUFFERED });
    // JSON may begin with any amount of white space.
    this.response.write('\n');
  }

  /** There is no answer to a request that the client cancelled. The status counts unless the response has begun. */
  finish(answer: JsonText | undefined, status = 200): void {
    const { response, accepted } = this;
    this.heartbeat.waiting.take(this.place);
    if (this.feed || (status === 200 && !accepted.json) || (answer === undefined && accepted.stream)) {
      const feed = this.streamed();
      if (answer !== undefined) feed.send(answer);
      feed.end();
      this.session?.requestFeeds?.delete(feed.name);
    } else if (response.headersSent) response.end(answer);
    else if (answer === undefined) response.writeHead(202).end();
    else {
      response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(answer) });
      response.end(answer);
    }
  }

  private streamed(): Feed {
    if (this.feed) return this.feed;
    const { session, buffer } = this;
    const feed = (this.feed = new Feed(
      'r',
      session && buffer && { buffer, sessionLabel: session.label, revision: session.revision },
    ));
    feed.attach(new EventStream(this.response, this.heartbeat));
    if (session) (session.requestFeeds ??= new Map()).set(feed.name, feed);
    return feed;
  }
}
