import type { LookupAddress } from 'node:dns';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent, ProxyAgent, request, type Dispatcher } from 'undici';
import { Environment } from './environment.ts';
import { blameProxy, proxyFor } from './forward-proxy.ts';

export interface OutboundRequest {
  method: 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'OPTIONS';
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** The only limit on a request once it is connected, since calls may be long and streams idle. */
  signal: AbortSignal;
  /** What the host was found to be, and checked. The request goes nowhere else, whatever the name says by now. */
  addresses?: readonly LookupAddress[] | undefined;
}

export type OutboundResponse = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers' | 'body'>;

/** A body, or undefined once it passes the limit. */
export async function readResponse({ body }: OutboundResponse, maxBytes: number): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The hub's HTTP client. It honours the proxy variables, except for loopback, and follows no redirect. */
@Injectable()
export class OutboundHttp implements OnApplicationShutdown {
  private readonly direct = new Agent();
  private readonly proxies = new Map<string, ProxyAgent>();

  constructor(private readonly environment: Environment) {}

  /** The caller must read or `dump` the body, or abort the signal. */
  async request(url: URL, { addresses, ...options }: OutboundRequest): Promise<OutboundResponse> {
    const send = (dispatcher: Dispatcher) =>
      request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
    const proxy = proxyFor(url, this.environment.variables);
    if (!proxy && !addresses) return send(this.direct);
    if (!proxy) {
      const pinned = new Agent({
        connect: { autoSelectFamily: true, lookup: (_host, _options, found) => found(null, [...(addresses ?? [])]) },
      });
      return send(pinned).finally(() => void pinned.close());
    }
    try {
      return await send(this.agentFor(proxy.url));
    } catch (error) {
      throw blameProxy(error, proxy, url);
    }
  }

  /** Whether a proxy, and not this machine, finds and reaches the host. */
  isProxied(url: URL): boolean {
    return proxyFor(url, this.environment.variables) !== undefined;
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.direct, ...this.proxies.values()].map((agent) => agent.destroy()));
  }

  private agentFor({ href }: URL): ProxyAgent {
    // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded instead.
    const agent = this.proxies.get(href) ?? new ProxyAgent({ uri: href, proxyTunnel: false });
    this.proxies.set(href, agent);
    return agent;
  }
}
