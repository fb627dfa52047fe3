import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Environment } from '@toolway/environment';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { isLoopback } from './local-request.ts';

/** Keeps web pages from using the hub through a visitor's browser, whether by DNS rebinding or across origins. */
@Injectable()
export class HostPolicyService {
  private readonly allowedHosts = new LRUCache<string, boolean>({
    max: 256,
    memoMethod: (host) => this.isAllowedHost(host),
  });

  constructor(private readonly environment: Environment) {}

  /** Throws unless the request's Host, and its Origin if it has one, are allowed. */
  check(request: FastifyRequest): void {
    if (!this.allowedHosts.memo(request.host)) {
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

  private isAllowedHost(host: string): boolean {
    const name = /^(\[[\da-f:.]+]|[\w.-]+)(:\d*)?$/.exec(host.toLowerCase())?.[1];
    if (name === undefined) return false;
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
