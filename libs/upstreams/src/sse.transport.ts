import { describeError } from '@toolway/environment';
import type { CallHeaders, JsonText, RequestOptions } from '@toolway/protocol';
import { EVENT_PREFIX, EVENT_STREAM, holdsMessage, readEvents } from './event-stream.ts';
import { connectionLost } from './failure.ts';
import { notMcpError } from './http-failures.ts';
import { oversizeHandlers } from './oversized.ts';
import { discard, expectOk, type Remote, type RemoteResponse } from './remote.ts';
import { INITIALIZED, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

/** HTTP with SSE, of revision 2024-11-05: the server's messages come on one stream, which is the session. */
export class SseTransport implements Transport {
  private readonly stream = new AbortController();
  private endpoint: URL | undefined;

  constructor(
    private readonly host: TransportHost,
    private readonly remote: Remote,
  ) {}

  async connect(): Promise<Handshake> {
    const { remote, stream } = this;
    const headers = { accept: EVENT_STREAM };
    const response = await remote.fetch(remote.url, { method: 'GET', headers, signal: stream.signal });
    await expectOk(response);
    if (response.type !== EVENT_STREAM) throw notMcpError(response.type);

    const named = await new Promise<string>((resolve) => void this.listen(response, resolve));
    const endpoint = URL.canParse(named, response.url.href) ? new URL(named, response.url) : undefined;
    if (endpoint?.origin !== response.url.origin) {
      throw new Error(
        `The server wants its messages sent to another origin (${endpoint?.origin ?? 'no valid address'}), ` +
          'which must not get its credentials. Use that origin in "url", or correct the address that the server gives.',
      );
    }
    this.endpoint = endpoint;
    const handshake = await this.host.greet();
    await remote.notice(({ signal }) => this.post(INITIALIZED, signal));
    return handshake;
  }

  headersFor(_method: string, _params: JsonText, options: RequestOptions): CallHeaders | undefined {
    return this.remote.headersFor(options);
  }

  send(text: JsonText, requestId?: number, headers?: CallHeaders): void {
    this.remote.carry(requestId, headers, ({ signal }) => this.post(text, signal, headers));
  }

  release(requestId: number): void {
    this.remote.release(requestId);
  }

  close(): Promise<void> {
    this.stream.abort();
    this.remote.releaseAll();
    return Promise.resolve();
  }

  private async listen(response: RemoteResponse, onEndpoint: (endpoint: string) => void): Promise<void> {
    const { host } = this;
    try {
      await readEvents(response, host.maxMessageBytes, {
        onEvent: (event) => {
          if (event.event === 'endpoint') onEndpoint(event.data);
          else if (holdsMessage(event)) host.receive(event.data);
        },
        ...oversizeHandlers(host, EVENT_PREFIX),
      });
      host.lose(connectionLost('The server ended its event stream.'));
    } catch (error) {
      host.lose(connectionLost(`The server's event stream broke: ${describeError(error)}.`));
    }
  }

  private async post(body: JsonText, signal: AbortSignal, relayed?: CallHeaders): Promise<void> {
    if (!this.endpoint) throw new Error('the server has not yet said where to send messages');
    const headers = { ...relayed, 'content-type': 'application/json' };
    const response = await this.remote.fetch(this.endpoint, { method: 'POST', headers, body, signal });
    if (response.statusCode === 404)
      this.host.lose(connectionLost('The server no longer knows the session (HTTP 404).'));
    await expectOk(response);
    await discard(response);
  }
}
