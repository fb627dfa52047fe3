import { setTimeout as sleep } from 'node:timers/promises';
import { notificationText, RpcError, type JsonText } from '@toolway/protocol';
import { EVENT_STREAM, holdsMessage, readEvents, type EventHandlers } from './event-stream.ts';
import { notMcpError, statusError } from './http-failures.ts';
import { errorReplyIn, HttpSession } from './http-session.ts';
import { reportOversized, tooLarge } from './oversized.ts';
import { discard, expectOk, readBody, readRefusal, type Remote, type RemoteResponse } from './remote.ts';
import { causeOf, INITIALIZED, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

const TOOLS_CHANGED = notificationText('notifications/tools/list_changed');
const MIN_RETRY_MS = 100;
const MAX_BACK_OFF_MS = 30_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** Resumptions in a row that may bring nothing, from a server that did not ask to be polled. */
const MAX_EMPTY_RESUMPTIONS = 3;
/** A stream that the server ends after its reply leaves a connection to reuse, so it is given a moment to. */
const LINGER_MS = 1000;

/** Where to take up a stream again, and how long the server wants us to wait first. */
interface StreamPosition {
  lastEventId?: string;
  retryMs?: number;
}

export class StreamableHttpTransport implements Transport {
  private session: HttpSession;
  private established: Promise<unknown> | undefined;

  constructor(
    private readonly host: TransportHost,
    private readonly remote: Remote,
  ) {
    this.session = new HttpSession(remote);
  }

  connect(): Promise<Handshake> {
    return (this.established = this.establish(this.session));
  }

  send(text: JsonText, requestId?: number): void {
    const { session, remote } = this;
    if (requestId === undefined) {
      remote.carry(undefined, ({ signal }) => this.tell(session, text, signal));
    } else if (session.hasBegun) {
      remote.carry(requestId, (controller) => this.call(text, requestId, controller));
    } else {
      remote.carry(requestId, async (controller) => {
        await this.readReply(session, await session.begin(text, controller.signal), requestId, controller);
      });
    }
  }

  release(requestId: number): void {
    this.remote.release(requestId);
  }

  close(): Promise<void> {
    this.remote.releaseAll();
    return this.session.end();
  }

  private async establish(session: HttpSession): Promise<Handshake> {
    this.remote.address();
    const handshake = await this.host.initialize();
    session.revision = handshake.revision;
    await this.remote.notice(({ signal }) => this.tell(session, INITIALIZED, signal));
    void this.listen(session);
    return handshake;
  }

  /** Replaces a session that the server has lost, once, however many requests find that out. */
  private renew(lost: HttpSession): void {
    if (lost.ended.signal.aborted) return;
    lost.ended.abort();
    this.host.warn('The server has lost the session, so a new one is being started.');
    this.session = new HttpSession(this.remote);
    this.connect().then(
      // It has probably restarted, perhaps with other tools.
      () => this.host.receive(TOOLS_CHANGED),
      (error: unknown) => this.host.lose(`The server lost the session and gave no new one. ${causeOf(error)}`),
    );
  }

  private async tell(session: HttpSession, text: JsonText, signal: AbortSignal): Promise<void> {
    const response = await session.post(text, signal);
    await expectOk(response);
    await discard(response);
  }

  private async call(text: JsonText, id: number, controller: AbortController, isRepeat = false): Promise<void> {
    const { session, established } = this;
    await established;
    controller.signal.throwIfAborted();
    const response = await session.post(text, controller.signal);
    if (response.ok) return this.readReply(session, response, id, controller);

    const body = await readRefusal(response);
    if (!isRepeat && (await session.isLost(response.statusCode, controller.signal))) {
      // The request was turned away, so it has not run.
      this.renew(session);
      return this.call(text, id, controller, true);
    }
    if (errorReplyIn(body)?.id !== String(id)) throw statusError(response.statusCode, body);
    this.host.receive(body);
  }

  private async readReply(
    session: HttpSession,
    response: RemoteResponse,
    id: number,
    controller: AbortController,
  ): Promise<void> {
    const { host } = this;
    if (response.type === EVENT_STREAM) {
      await this.followReplyStream(session, response, id, controller);
    } else {
      const body = await readBody(response, host.maxMessageBytes);
      if (body === undefined) throw tooLarge(host.maxMessageBytes);
      host.receive(body);
    }
    if (host.awaits(id)) throw notMcpError(response.type);
  }

  /** Reads a request's stream until the reply, resuming it where the server gave event ids. */
  private async followReplyStream(
    session: HttpSession,
    response: RemoteResponse,
    id: number,
    controller: AbortController,
  ): Promise<void> {
    const { host } = this;
    const { signal } = controller;
    const position: StreamPosition = {};
    let linger: NodeJS.Timeout | undefined;
    const handlers = this.handlersFor(position, () => {
      if (!host.awaits(id)) linger ??= setTimeout(() => controller.abort(), LINGER_MS).unref();
    });
    handlers.onOverflow = () => {
      throw tooLarge(host.maxMessageBytes);
    };

    for (let empty = 0; ;) {
      const before = position.lastEventId;
      await readEvents(response, host.maxMessageBytes, handlers).catch((error: unknown) => {
        if (error instanceof RpcError || !position.lastEventId) throw error;
      });
      clearTimeout(linger);
      empty = position.lastEventId === before && position.retryMs === undefined ? empty + 1 : 0;
      if (!host.awaits(id) || !position.lastEventId || empty >= MAX_EMPTY_RESUMPTIONS) return;
      await sleep(position.retryMs ?? MIN_RETRY_MS, undefined, { signal });
      response = await session.get(position.lastEventId, signal);
      if (!response.ok || response.type !== EVENT_STREAM) throw notMcpError(EVENT_STREAM);
    }
  }

  /** Keeps open the stream on which the server says what belongs to no request. */
  private async listen(session: HttpSession): Promise<void> {
    const { host } = this;
    const { signal } = session.ended;
    const position: StreamPosition = {};
    let wasOpen = false;
    for (let backOffMs = MIN_RETRY_MS; !signal.aborted; backOffMs = Math.min(2 * backOffMs, MAX_BACK_OFF_MS)) {
      const since = performance.now();
      try {
        const response = await session.get(position.lastEventId, signal);
        const status = response.statusCode;
        if (response.ok && response.type === EVENT_STREAM) {
          wasOpen = true;
          await readEvents(response, host.maxMessageBytes, this.handlersFor(position));
        } else {
          await discard(response);
          // A server with no such stream may answer 404 too, so only one that had it can mean the session.
          if (wasOpen && (await session.isLost(status, signal))) this.renew(session);
          const mayPass = status >= 500 || status === 409 || status === 429;
          if (!mayPass && !position.lastEventId) return;
          if (!mayPass) position.lastEventId = undefined;
        }
      } catch {
        // A broken stream is reopened, and that attempt finds out whether the server is gone.
      }
      if (performance.now() - since > MAX_BACK_OFF_MS) backOffMs = MIN_RETRY_MS;
      await sleep(Math.max(position.retryMs ?? 0, backOffMs), undefined, { signal }).catch(() => undefined);
    }
  }

  private handlersFor(position: StreamPosition, afterEvent?: () => void): EventHandlers {
    return {
      onEvent: (event) => {
        position.lastEventId = event.id ?? position.lastEventId;
        if (holdsMessage(event)) this.host.receive(event.data);
        afterEvent?.();
      },
      onRetry: (ms) => (position.retryMs = Math.min(Math.max(ms, MIN_RETRY_MS), MAX_TIMER_MS)),
      onOverflow: (head, tail) => reportOversized(this.host, head, tail),
    };
  }
}
