import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { isLoopback } from './local-request.ts';
import { Networks } from './networks.ts';
import { sourceOf } from './refusals.ts';

/** Keeps out other networks, and web pages that would use a visitor's browser by DNS rebinding or across origins. */
@Injectable()
export class HostPolicyService {
  private readonly allowedHosts = new LRUCache<string, boolean>({
    max: 256,
    memoMethod: (host) => this.isAllowedHost(host),
  });

  private networks = new Networks([]);

  constructor(
    private readonly environment: Environment,
    private readonly settings: SettingsService,
  ) {}

  /** Throws unless the request's address, its Host, and its Origin if it has one, are allowed. */
  check(request: FastifyRequest): void {
    this.checkNetwork(request);
    // A scraper names the hub as its platform does. A web page gains nothing there, since it has no token.
    if (!this.allowedHosts.memo(request.host) && request.url !== '/metrics') {
      throw new HubError(
        'host_refused',
        `The host "${request.host}" is not allowed. Set PUBLIC_URL to the hub's address, or add the name to TOOLWAY_ALLOWED_HOSTS.`,
      );
    }
    const { origin } = request.headers;
    if (origin !== undefined && !this.isAllowedOrigin(origin.toLowerCase(), request)) {
      throw new HubError('origin_refused', `The origin "${origin}" is not allowed. Add it to TOOLWAY_ALLOWED_ORIGINS.`);
    }
  }

  private checkNetwork(request: FastifyRequest): void {
    const allowed = this.settings.current['routing.allowedNetworks'];
    if (allowed.length === 0) return;
    if (allowed !== this.networks.list) this.networks = new Networks(allowed);
    const source = sourceOf(request) ?? '';
    if (this.networks.has(source)) return;
    throw new HubError('network_refused', `The address "${source}" is outside the setting routing.allowedNetworks.`);
  }

  private isAllowedHost(host: string): boolean {
    const name = /^(\[[\da-f:.]+]|[\w.-]+)(:\d*)?$/.exec(host.toLowerCase())?.[1];
    if (name === undefined || !URL.canParse(`http://${host}`)) return false;
    const { publicUrl, allowedHosts } = this.environment;
    const isLiteral = isIP(name.replace(/^\[|]$/g, '')) !== 0;
    return isLiteral || isLoopback(name) || name === publicUrl?.hostname || allowedHosts.includes(name);
  }

  private isAllowedOrigin(origin: string, request: FastifyRequest): boolean {
    const { publicUrl, allowedOrigins } = this.environment;
    if (origin === publicUrl?.origin || allowedOrigins.includes(origin)) return true;
    const url = URL.parse(origin);
    if (!url || !/^https?:$/.test(url.protocol)) return false;
    // The scheme may differ from ours, as TLS often ends at a proxy.
    if (url.host === URL.parse(`${url.protocol}//${request.host}`)?.host) return true;
    return ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname) && url.port === String(request.socket.localPort);
  }
}
