import type { CallHeaders, JsonText, RequestOptions } from '@toolway/protocol';
import type { Remote } from './remote.ts';
import { SseTransport } from './sse.transport.ts';
import { StreamableHttpTransport } from './streamable-http.transport.ts';
import { failureOf, TransportError, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

const isRefusal = (error: unknown): error is TransportError =>
  error instanceof TransportError && error.status !== undefined && error.status >= 400 && error.status < 500;

/** Streamable HTTP, or SSE if that is refused (the spec's "Transports: Backwards Compatibility"). */
export class AutoTransport implements Transport {
  private chosen: StreamableHttpTransport | SseTransport;
  private isClosed = false;

  constructor(
    private readonly host: TransportHost,
    private readonly remote: Remote,
  ) {
    this.chosen = new StreamableHttpTransport(host, remote);
  }

  async connect(): Promise<Handshake> {
    try {
      return await this.chosen.connect();
    } catch (first) {
      if (this.isClosed || !isRefusal(first)) throw first;
      this.host.warn('The server does not take Streamable HTTP, so SSE is being tried.');
      const refused = this.chosen;
      this.chosen = new SseTransport(this.host, this.remote);
      void refused.close();
      return this.chosen.connect().catch((second: unknown) => {
        if (isRefusal(second) && second.status === first.status) throw first;
        throw failureOf(second).after(`As Streamable HTTP: ${first.detail.reason} As SSE:`);
      });
    }
  }

  headersFor(_method: string, _params: JsonText, options: RequestOptions): CallHeaders | undefined {
    return this.remote.headersFor(options);
  }

  send(text: JsonText, requestId?: number, headers?: CallHeaders): void {
    this.chosen.send(text, requestId, headers);
  }

  release(requestId: number): void {
    this.chosen.release(requestId);
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.chosen.close();
  }
}
