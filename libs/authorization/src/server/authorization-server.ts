import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { SourceLimit, sourceOf } from '@toolway/auth';
import { Environment } from '@toolway/environment';
import { isJsonObject } from '@toolway/protocol';
import { readBytes } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Authorizations } from '../authorizations/authorizations.ts';
import { acceptedMetadata } from '../clients/client-metadata.ts';
import { SCOPE } from '../resource.ts';
import { HubTokens } from '../tokens/hub-tokens.ts';
import { Providers, ROUTES } from './providers.ts';

const MAX_BODY_BYTES = 16 * 1024;

function parsedObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Passes requests to oidc-provider, as if they had come to the hub's public address. */
@Injectable()
export class AuthorizationServer {
  /** A hosted client speaks for all its users from a few addresses. */
  private readonly limits = {
    register: new SourceLimit(30),
    authorize: new SourceLimit(300),
    token: new SourceLimit(3000),
  };

  constructor(
    private readonly providers: Providers,
    private readonly tokens: HubTokens,
    private readonly authorizations: Authorizations,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {}

  /** `issuerPath` is what follows the well-known name (RFC 8414). */
  async describe(issuerPath: string | undefined, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    if (issuerPath && `/${issuerPath}` !== this.environment.publicPath)
      throw new HubError('not_found', 'No issuer has that path.');
    await this.forward(request, reply, '/.well-known/openid-configuration');
  }

  /** Whatever scopes and mode of answer the client asks for, it gets the only ones. */
  async authorize(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    await this.limits.authorize.count(sourceOf(request));
    const { searchParams } = new URL(request.url, 'http://hub');
    searchParams.set('scope', SCOPE);
    searchParams.delete('response_mode');
    await this.forward(request, reply, `${ROUTES.authorization}?${searchParams.toString()}`);
  }

  async register(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    await this.limits.register.count(sourceOf(request));
    const body = String(await readBytes(request.raw, MAX_BODY_BYTES));
    const given = parsedObject(body);
    await this.forward(request, reply, ROUTES.registration, given ? JSON.stringify(acceptedMetadata(given)) : body);
  }

  async issue(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const form = await this.formOf(request);
    form.delete('scope');
    await this.forward(request, reply, ROUTES.token, form.toString());
  }

  /** The provider revokes only what it stores, and access tokens are not. Whoever holds one may end its authorization. */
  async revoke(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const form = await this.formOf(request);
    const token = form.get('token') ?? '';
    if (!token.includes('.')) return this.forward(request, reply, ROUTES.revocation, form.toString());
    const verified = await this.tokens.verify(token).catch((error: unknown) => {
      if (!(error instanceof HubError)) throw error;
    });
    const authorization = verified && this.authorizations.byId(verified.id);
    if (authorization)
      await this.authorizations.end(
        { kind: 'client', name: authorization.clientName, source: sourceOf(request) },
        { id: authorization.id },
      );
    await reply.status(200).send();
  }

  async forward(request: FastifyRequest, reply: FastifyReply, url = request.url, text = ''): Promise<void> {
    if (!this.settings.current['oauthServer.enabled'])
      throw new HubError('not_found', 'The authorization server is turned off (setting oauthServer.enabled).');
    const provider = await this.providers.for(request);
    const { protocol, host } = new URL(provider.issuer);
    const body = Buffer.from(text);
    const headers = {
      ...request.headers,
      'content-length': String(body.length),
      'transfer-encoding': undefined,
      'x-forwarded-proto': protocol.slice(0, -1),
      'x-forwarded-host': host,
      'x-forwarded-for': sourceOf(request),
    };
    const { method, socket } = request.raw;
    const passed = Object.assign(Readable.from([body]), {
      method,
      url,
      headers,
      socket,
      baseUrl: this.environment.publicPath,
    });
    await provider.callback()(passed as unknown as IncomingMessage, reply.hijack().raw);
  }

  private async formOf(request: FastifyRequest): Promise<URLSearchParams> {
    await this.limits.token.count(sourceOf(request));
    return new URLSearchParams(String(await readBytes(request.raw, MAX_BODY_BYTES)));
  }
}
