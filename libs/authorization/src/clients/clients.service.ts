import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { HubError, invalid, type Account } from '@toolway/access';
import { newToken } from '@toolway/auth';
import { ChangesService } from '@toolway/changes';
import { explain } from '@toolway/oauth';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { Authorizations } from '../authorizations/authorizations.ts';
import { Providers } from '../server/providers.ts';
import { acceptedMetadata } from './client-metadata.ts';
import { OAuthClientEntity } from './client.entity.ts';
import type { ClientForm, ShownClient } from './client.schema.ts';
import { OAuthClients, type OAuthClient } from './clients.ts';

const REDIRECT_RULE = "must each be https, http on loopback, or a scheme of the client's own";

function shown({ metadata, createdAt, ...fields }: OAuthClient, authorizations: number): ShownClient {
  const { redirect_uris: uris = [], client_secret: secret } = metadata;
  return {
    ...fields,
    redirectUris: [...uris],
    hasSecret: secret !== undefined,
    authorizations,
    createdAt: createdAt.toISOString(),
  };
}

@Injectable()
export class OAuthClientsService {
  constructor(
    private readonly clients: OAuthClients,
    private readonly authorizations: Authorizations,
    private readonly providers: Providers,
    private readonly changes: ChangesService,
  ) {}

  async list(query: ListQuery): Promise<Page<ShownClient>> {
    const counts = new Map<string, number>();
    for (const { clientId } of await this.authorizations.read({}))
      counts.set(clientId, (counts.get(clientId) ?? 0) + 1);
    return pageOf(await this.clients.list(), query, {
      orders: { createdAt: ({ createdAt }) => createdAt.getTime(), name: ({ name }) => name },
      idOf: ({ id }) => id,
      textOf: ({ id, name }) => `${id} ${name}`,
      show: (client) => shown(client, counts.get(client.id) ?? 0),
    });
  }

  async create({ actor }: Account, form: ClientForm, request: FastifyRequest): Promise<ShownClient> {
    const secret = form.hasSecret ? newToken('twc_') : undefined;
    const method = secret ? 'client_secret_basic' : 'none';
    const metadata = {
      ...acceptedMetadata({
        client_name: form.name,
        redirect_uris: form.redirectUris,
        token_endpoint_auth_method: method,
      }),
      client_id: randomUUID(),
      ...(secret && { client_secret: secret }),
    };
    const provider = await this.providers.for(request);
    await provider.Client.validate(metadata).catch((error: unknown) => {
      throw invalid([{ field: 'redirectUris', detail: `${REDIRECT_RULE} (${explain(error)})` }]);
    });
    return this.changes.write(actor, async (change) => {
      const client = await this.clients.add(change.manager, metadata, true);
      change.audit({
        action: 'oauth-client.create',
        targetId: client.id,
        targetName: client.name,
        before: null,
        after: form,
      });
      return { ...shown(client, 0), secret };
    });
  }

  async delete({ actor }: Account, id: string): Promise<void> {
    const client = await this.clients.find(id);
    if (!client) throw new HubError('not_found', 'There is no OAuth client with that id.');
    await this.changes.write(actor, async (change) => {
      const count = await this.authorizations.remove(change, { clientId: id }, 'revoke');
      await change.manager.delete(OAuthClientEntity, { id });
      change.audit({
        action: 'oauth-client.delete',
        targetId: id,
        targetName: client.name,
        before: shown(client, count),
        after: null,
      });
    });
  }
}
