import { Injectable } from '@nestjs/common';
import { hashToken } from '@toolway/auth';
import { Records } from '@toolway/oauth';
import type { Adapter, AdapterPayload, ClientMetadata, errors } from 'oidc-provider';
import { Authorizations, SERVER_ACTOR } from '../authorizations/authorizations.ts';
import { OAuthClients } from '../clients/clients.ts';
import { SCOPE } from '../resource.ts';

/** The SDK's client refreshes once for each request that is refused, so honest clients use a token twice at once. */
const REFRESH_GRACE_MS = 10_000;
/** For one authorization. An older refresh token is refused like any unknown one. */
const MAX_RECORDS = 100;

const nothing = (): Promise<undefined> => Promise.resolve(undefined);

const FORGETFUL: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

/** Where oidc-provider keeps each of its models. */
@Injectable()
export class Adapters {
  constructor(
    private readonly records: Records,
    private readonly clients: OAuthClients,
    private readonly authorizations: Authorizations,
  ) {}

  of(model: string, faults: typeof errors): Adapter {
    // The console's sign-in is the only one, so every request comes to the consent page.
    if (model === 'Session' || model === 'AccessToken') return FORGETFUL;
    if (model === 'Client') return this.ofClients(faults);
    return model === 'Grant' ? this.ofGrants() : this.ofRecords(model, faults);
  }

  private ofClients({ CustomOIDCProviderError }: typeof errors): Adapter {
    return {
      ...FORGETFUL,
      find: async (id) => (await this.clients.find(id))?.metadata,
      upsert: async (_id, metadata) => {
        if (await this.clients.register(metadata as ClientMetadata)) return;
        throw new CustomOIDCProviderError(
          'temporarily_unavailable',
          'the hub holds as many clients as the setting oauthServer.maxClients allows',
        );
      },
    };
  }

  private ofGrants(): Adapter {
    return {
      ...FORGETFUL,
      find: async (jti) => {
        const [found] = await this.authorizations.read({ grantHash: hashToken(jti) });
        if (!found) return undefined;
        const { userId: accountId, clientId, resource, expiresAt } = found;
        return {
          kind: 'Grant',
          jti,
          accountId,
          clientId,
          resources: { [resource]: SCOPE },
          exp: Math.ceil(expiresAt.getTime() / 1000),
        };
      },
      destroy: (grantId) => this.revoke(grantId),
    };
  }

  private ofRecords(kind: string, { InvalidGrant }: typeof errors): Adapter {
    const graceMs = kind === 'RefreshToken' ? REFRESH_GRACE_MS : 0;
    const find = async (jti: string): Promise<AdapterPayload | undefined> => {
      const found = await this.records.find(kind, jti, graceMs);
      return found && { ...(found.value as AdapterPayload), jti, consumed: found.isUsed };
    };
    return {
      ...FORGETFUL,
      find,
      // `jti` is the code or the token itself, and is kept only as a hash.
      upsert: async (id, { jti, ...payload }, seconds) => {
        const owner = payload.grantId && hashToken(payload.grantId);
        await this.records.put(kind, id, payload, { lifetimeMs: (seconds ?? 0) * 1000, owner });
        if (owner) await this.records.trim(owner, MAX_RECORDS);
      },
      // The provider looks before it consumes, so two requests at once would both pass its own check.
      consume: async (id) => {
        if (await this.records.use(kind, id)) return;
        const found = await find(id);
        if (found?.consumed === false) return;
        if (found?.grantId) await this.revoke(found.grantId);
        throw new InvalidGrant('already used');
      },
      destroy: (id) => this.records.remove(kind, id),
    };
  }

  private async revoke(grantId: string): Promise<void> {
    await this.authorizations.end(SERVER_ACTOR, { grantHash: hashToken(grantId) });
  }
}
