import type { OAuthClientInformationMixed, OAuthClientMetadata } from '@modelcontextprotocol/client';
import { Injectable } from '@nestjs/common';
import { VERSION } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import { BoundedFetch } from '../fetch/bounded-fetch.ts';
import { Records } from '../records.ts';
import { noMetadataAt } from './discovery.ts';
import { sdk, type Authority } from './grant.ts';
import { trustedBy, type RemoteServer } from './remote-server.ts';
import { isSecureAddress } from './secure-address.ts';

const MAX_QUOTED_LENGTH = 200;
/** Short, because a server that has forgotten a client tells only the browser. */
const REUSE_MS = 600_000;

export const clientMetadataFor = (redirectUri: string): OAuthClientMetadata => ({
  client_name: 'Toolway',
  software_version: VERSION,
  redirect_uris: [redirectUri],
  grant_types: ['authorization_code', 'refresh_token'],
  response_types: ['code'],
  // OpenID Connect lets a native client use loopback over http only, so https is `web` even there.
  application_type: redirectUri.startsWith('https:') ? 'web' : 'native',
});

const presetRemedy = (redirectUri: string): string =>
  `An admin must register a client there, with the redirect address ${redirectUri}, and put it in the server's "oauth"`;

/** Who the hub is to an authorization server: a preset client, its metadata document, or else a new registration. */
@Injectable()
export class Registrations {
  constructor(
    private readonly records: Records,
    private readonly fetches: BoundedFetch,
    private readonly settings: SettingsService,
  ) {}

  async clientAt(
    authority: Authority,
    server: RemoteServer,
    redirectUri: string,
    scope: string | undefined,
  ): Promise<OAuthClientInformationMixed> {
    const { issuer, metadata } = authority;
    if (server.oauth?.clientId) return this.presetAt(authority, server);
    const documentUrl = this.settings.current['oauth.clientMetadataUrl'];
    if (documentUrl && metadata.client_id_metadata_document_supported) return { client_id: documentUrl };
    if (!metadata.registration_endpoint) {
      throw new Error(`${issuer} lets no client register itself. ${presetRemedy(redirectUri)}`);
    }

    const id = JSON.stringify([server.url, issuer, redirectUri, scope]);
    const known = await this.records.find('registration', id);
    if (known) return known.value as OAuthClientInformationMixed;
    if (!isSecureAddress(metadata.registration_endpoint))
      throw new Error(`${metadata.registration_endpoint} is not an https address`);
    const client = await this.register(authority, server, redirectUri, scope);
    await this.records.put('registration', id, client, { lifetimeMs: REUSE_MS });
    return client;
  }

  /** Its secret goes only to the issuer that it first went to, or a server could name one that collects it. */
  async presetAt({ issuer }: Authority, { url, oauth }: RemoteServer): Promise<OAuthClientInformationMixed> {
    const client = { client_id: oauth?.clientId ?? '' };
    if (oauth?.issuer ?? oauth?.tokenEndpoint) return client;
    const id = JSON.stringify([url, client.client_id]);
    const first = (await this.records.find('issuer of client', id))?.value as { issuer: string } | undefined;
    if (!first) await this.records.put('issuer of client', id, { issuer }, {});
    else if (first.issuer !== issuer) {
      throw new Error(
        `the server now names ${issuer}, but its client is one of ${first.issuer}. If that is right, an admin can set "oauth.issuer"`,
      );
    }
    return client;
  }

  private async register(
    { issuer, metadata, isGuess }: Authority,
    server: RemoteServer,
    redirectUri: string,
    scope: string | undefined,
  ): Promise<OAuthClientInformationMixed> {
    const { registerClient, RegistrationRejectedError } = await sdk();
    const fetchFn = this.fetches.trusting(...trustedBy(server));
    const { token_endpoint_auth_methods_supported: methods, grant_types_supported: grants } = metadata;
    const method =
      methods && ['client_secret_basic', 'client_secret_post', 'none'].find((one) => methods.includes(one));
    const send = (more?: Partial<OAuthClientMetadata>) => {
      const clientMetadata = { ...clientMetadataFor(redirectUri), token_endpoint_auth_method: method, ...more };
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- Most authorization servers take no metadata document.
      return registerClient(issuer, { metadata, clientMetadata, scope, fetchFn });
    };
    return send().catch((error: unknown) => {
      const status = error instanceof RegistrationRejectedError ? error.status : undefined;
      // Some that do not list refresh tokens issue them all the same, and others refuse a client that asks.
      if (status === 400 && grants?.includes('refresh_token') === false)
        return send({ grant_types: ['authorization_code'] });
      if (isGuess && status !== 400) throw new Error(noMetadataAt(issuer));
      if (!(error instanceof RegistrationRejectedError) || ![400, 401, 403].includes(error.status)) throw error;
      const words = error.body.slice(0, MAX_QUOTED_LENGTH) || `HTTP ${error.status}`;
      throw new Error(`${issuer} refuses to register the hub: ${words}. ${presetRemedy(redirectUri)}`);
    });
  }
}
