import type { ServerResponse } from 'node:http';
import type { JsonText } from '@toolway/protocol';
import type { Outlet } from '../open-request.ts';
import type { Accepted } from './accept.ts';
import { EventStream, UNBUFFERED } from './event-stream.ts';
import type { Heartbeat, Waiting } from './heartbeat.ts';

const PATIENT_TICKS = 5;

export function sendJson(response: ServerResponse, status: number, text: JsonText): void {
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) });
  response.end(text);
}

/** The response to a POST of requests: plain JSON, unless there is something to stream or the answer is slow. */
export class PostResponse implements Outlet, Waiting {
  private stream: EventStream | undefined;
  private ticks = 0;

  constructor(
    private readonly response: ServerResponse,
    private readonly accepted: Accepted,
    private readonly heartbeat: Heartbeat,
    /** Takes the notifications of a client that reads only JSON. */
    private readonly fallback: Outlet | undefined,
  ) {
    heartbeat.waiting.add(this);
  }

  notify(message: JsonText): void {
    if (this.accepted.stream) this.streamed().offer(message);
    else this.fallback?.notify(message);
  }

  tick(): void {
    if (++this.ticks % PATIENT_TICKS !== 0) return;
    if (this.accepted.stream) return void this.streamed();
    if (!this.response.headersSent) this.response.writeHead(200, { 'content-type': 'application/json', ...UNBUFFERED });
    // JSON may begin with any amount of white space.
    this.response.write('\n');
  }

  /** There is no answer to a request that the client cancelled. */
  finish(answer: JsonText | undefined): void {
    this.heartbeat.waiting.delete(this);
    if (this.stream || !this.accepted.json || (answer === undefined && this.accepted.stream)) {
      const stream = this.streamed();
      if (answer !== undefined) stream.send(answer);
      stream.end();
    } else if (this.response.headersSent) this.response.end(answer);
    else if (answer === undefined) this.response.writeHead(202).end();
    else sendJson(this.response, 200, answer);
  }

  private streamed(): EventStream {
    return (this.stream ??= new EventStream(this.response, this.heartbeat));
  }
}
