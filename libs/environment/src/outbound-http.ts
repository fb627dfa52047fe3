import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent, EnvHttpProxyAgent, request, type Dispatcher } from 'undici';
import { Environment } from './environment.ts';

export interface OutboundRequest {
  method: 'GET' | 'POST' | 'DELETE' | 'OPTIONS';
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** The only limit on a request once it is connected, since calls may be long and streams idle. */
  signal: AbortSignal;
}

export type OutboundResponse = Pick<Dispatcher.ResponseData, 'statusCode' | 'headers' | 'body'>;

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

/** The hub's HTTP client. It honours the proxy variables, except for loopback, and follows no redirect. */
@Injectable()
export class OutboundHttp implements OnApplicationShutdown {
  private readonly direct = new Agent();
  private proxied: Dispatcher | undefined;

  constructor(private readonly environment: Environment) {}

  /** The caller must read or `dump` the body, or abort the signal. */
  async request(url: URL, options: OutboundRequest): Promise<OutboundResponse> {
    const dispatcher = LOOPBACK.test(url.hostname) ? this.direct : (this.proxied ??= this.createProxied());
    return request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.direct.destroy(), this.proxied?.destroy()]);
  }

  private createProxied(): Dispatcher {
    const { variables } = this.environment;
    const read = (name: string): string => variables[name.toLowerCase()] || variables[name] || '';
    const proxy = (name: string): string => {
      const value = read(name);
      const address = !value || value.includes('://') ? value : `http://${value}`;
      if (address && !URL.canParse(address)) throw new Error(`${name} must be an address such as http://proxy:8080`);
      return address;
    };
    return new EnvHttpProxyAgent({
      httpProxy: proxy('HTTP_PROXY'),
      httpsProxy: proxy('HTTPS_PROXY'),
      noProxy: read('NO_PROXY'),
      // Many proxies allow CONNECT to port 443 only, so plain HTTP is forwarded instead.
      proxyTunnel: false,
    });
  }
}
