import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { endpointPathIn, SCOPE } from './resource.ts';

export const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';

type Headers = Readonly<Record<string, string>>;

const pathOf = ({ url }: FastifyRequest): string => url.split('?', 1)[0] ?? '';

/** Tells clients where to get a token for an endpoint (RFC 9728). It never tells a stranger which endpoints exist. */
@Injectable()
export class ProtectedResources {
  constructor(
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {}

  /** The headers of a refusal, with the address of the endpoint's metadata in their challenge. */
  withPointer(headers: Headers, request: FastifyRequest): Headers {
    const challenge = headers['www-authenticate'];
    const address = this.environment.addressFor(request);
    const path = pathOf(request);
    if (!challenge || this.issuersAt(address).length === 0 || !URL.canParse(address)) return headers;
    if (endpointPathIn(address + path, address) === undefined) return headers;
    // Below the hub's own path, since a proxy may pass on nothing else.
    const pointer = new URL(address + RESOURCE_METADATA + this.environment.publicPath + path).href;
    const scope = this.scopes.length > 0 ? `, scope="${this.scopes.join(' ')}"` : '';
    return { ...headers, 'www-authenticate': `${challenge}, resource_metadata="${pointer}"${scope}` };
  }

  metadata(request: FastifyRequest): object {
    const address = this.environment.addressFor(request);
    const path = pathOf(request).slice(RESOURCE_METADATA.length);
    const resource = path === '' ? `${address}/mcp` : new URL(address).origin + path;
    const issuers = this.issuersAt(address);
    if (issuers.length === 0)
      throw new HubError('not_found', 'This hub takes keys, and no OAuth tokens (setting oauthServer.enabled).');
    if (endpointPathIn(resource, address) === undefined)
      throw new HubError('not_found', 'That is not the path of an endpoint.');
    return {
      resource,
      resource_name: 'Toolway',
      authorization_servers: issuers,
      bearer_methods_supported: ['header'],
      ...(this.scopes.length > 0 && { scopes_supported: this.scopes }),
    };
  }

  /** Of the first issuer, which is the one that clients choose. */
  private get scopes(): readonly string[] {
    const { current } = this.settings;
    return current['oauthServer.enabled'] ? [SCOPE] : current['tokenIssuer.scopes'];
  }

  private issuersAt(address: string): string[] {
    const { current } = this.settings;
    return [
      current['oauthServer.enabled'] && address,
      current['tokenIssuer.enabled'] && current['tokenIssuer.issuer'],
    ].flatMap((issuer) => issuer || []);
  }
}
