import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { ViewsService } from '@toolway/view';
import type { FastifyReply } from 'fastify';
import type { Interaction } from 'oidc-provider';
import { Authorizations } from '../authorizations/authorizations.ts';
import { OAuthClients } from '../clients/clients.ts';
import { endpointPathIn } from '../resource.ts';
import { Providers } from '../server/providers.ts';
import type { Consent, Decision } from './consent.schema.ts';

const gone = (): HubError =>
  new HubError('not_found', 'This request has expired, or began in another browser. Connect again from the client.');

/** A client's request for access, as its user sees and answers it. */
@Injectable()
export class ConsentsService {
  constructor(
    private readonly providers: Providers,
    private readonly clients: OAuthClients,
    private readonly authorizations: Authorizations,
    private readonly views: ViewsService,
  ) {}

  async get(account: Account, id: string, reply: FastifyReply): Promise<Consent> {
    const { interaction, client, path } = await this.open(account, id, reply);
    const endpoint = path === undefined ? undefined : this.views.endpointAt(path);
    const servers = endpoint ? this.views.of(endpoint, account.principal).servers : [];
    return {
      client,
      redirectUri: String(interaction.params.redirect_uri),
      endpoint: endpoint?.path ?? null,
      servers: servers.map(({ name }) => name),
    };
  }

  async decide(
    account: Account,
    id: string,
    { allow, endpoint }: Decision,
    reply: FastifyReply,
  ): Promise<{ url: string }> {
    const { interaction, client, resource, path = endpoint } = await this.open(account, id, reply);
    if (allow) {
      const consented = {
        userId: account.userId,
        clientId: client.id,
        clientName: client.name,
        resource,
        endpointId: this.views.endpointAt(path).id,
      };
      const grantId = await this.authorizations.create(account.actor, consented);
      interaction.result = { login: { accountId: account.userId, remember: false }, consent: { grantId } };
    } else interaction.result = { error: 'access_denied', error_description: 'the user has declined' };
    await interaction.persist();
    return { url: interaction.returnTo };
  }

  /** Only in the browser that the client has sent, or a link to the page would get anyone its reader's consent. */
  private async open({ signInId }: Account, id: string, { request, raw }: FastifyReply) {
    if (signInId === undefined)
      throw new HubError('forbidden', 'Consent is given after a sign-in, and not with an API token.');
    const provider = await this.providers.for(request);
    const interaction: Interaction = await provider.interactionDetails(request.raw, raw).catch((error: unknown) => {
      throw (error as Error).name === 'SessionNotFound' ? gone() : error;
    });
    const { client_id: clientId, resource } = interaction.params;
    const found = await provider.Client.find(String(clientId)).catch(() => undefined);
    if (interaction.uid !== id || interaction.result || !found) throw gone();
    if (typeof resource !== 'string')
      throw new HubError('invalid_request', 'The client asks for several endpoints at once. A token opens one.');
    const stored = await this.clients.find(found.clientId);
    const source = stored ? (stored.isPreset ? 'preset' : 'registration') : 'document';
    const client = { id: found.clientId, name: found.clientName ?? found.clientId, source } as const;
    return { interaction, client, resource, path: endpointPathIn(resource, provider.issuer) };
  }
}
