import { setTimeout as sleep } from 'node:timers/promises';
import { responseText, RpcCode, type CallHeaders, type JsonText, type RequestOptions } from '@toolway/protocol';
import { EVENT_STREAM, readEvents } from './event-stream.ts';
import { statusError } from './http-failures.ts';
import { errorReplyIn, HttpSession } from './http-session.ts';
import { discard, expectOk, readRefusal, type Remote } from './remote.ts';
import { eventHandlers, MIN_RETRY_MS, readReply, type Exchange, type StreamPosition } from './reply-reader.ts';
import { failureOf, INITIALIZED, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

const MAX_BACK_OFF_MS = 30_000;

function exchangeIn(session: HttpSession, id: number, controller: AbortController, headers?: CallHeaders): Exchange {
  return { id, controller, resume: (lastEventId) => session.get(lastEventId, controller.signal, headers) };
}

/** Streamable HTTP of the legacy era. */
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

  headersFor(_method: string, _params: JsonText, options: RequestOptions): CallHeaders | undefined {
    return this.remote.headersFor(options);
  }

  send(text: JsonText, requestId?: number, headers?: CallHeaders): void {
    const { host, session, remote } = this;
    if (requestId === undefined) {
      remote.carry(undefined, headers, ({ signal }) => this.tell(session, text, signal, headers));
    } else if (session.hasBegun) {
      remote.carry(requestId, headers, (controller) => this.call(text, headers, requestId, controller));
    } else {
      remote.carry(requestId, headers, async (controller) => {
        await readReply(host, await session.begin(text, controller.signal), exchangeIn(session, requestId, controller));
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
    const handshake = await this.host.greet();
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
    this.host.sessionLost();
    this.session = new HttpSession(this.remote);
    this.connect().then(
      () => this.host.sessionRenewed(),
      (error: unknown) => this.host.lose(failureOf(error).after('The server lost the session and gave no new one.')),
    );
  }

  private async tell(session: HttpSession, text: JsonText, signal: AbortSignal, headers?: CallHeaders): Promise<void> {
    const response = await session.post(text, signal, headers);
    await expectOk(response);
    await discard(response);
  }

  private async call(
    text: JsonText,
    headers: CallHeaders | undefined,
    id: number,
    controller: AbortController,
    isRepeat = false,
  ): Promise<void> {
    const { session, established } = this;
    await established;
    controller.signal.throwIfAborted();
    const response = await session.post(text, controller.signal, headers);
    if (response.ok) return readReply(this.host, response, exchangeIn(session, id, controller, headers));

    const body = await readRefusal(response);
    if (!isRepeat && (await session.isLost(response.statusCode, controller.signal))) {
      // The request was turned away, so it has not run.
      this.renew(session);
      return this.call(text, headers, id, controller, true);
    }
    const reply = errorReplyIn(body);
    if (reply?.value.code === RpcCode.UnsupportedRevision) this.host.doubtEra();
    if (!reply || !(reply.id === String(id) || [400, 404].includes(response.statusCode))) {
      throw statusError(response.statusCode, body);
    }
    this.host.receive(responseText(String(id), reply), id);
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
          await readEvents(response, host.maxMessageBytes, eventHandlers(host, position));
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
}
