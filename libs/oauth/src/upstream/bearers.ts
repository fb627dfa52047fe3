import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Claims } from '@toolway/replicas';
import { LRUCache } from 'lru-cache';
import { Credentials } from '../credentials/credentials.ts';
import { Records } from '../records.ts';
import type { Bearer, Rebuff } from './bearer.ts';
import { Challenges } from './challenges.ts';
import { challengeIn, Discovery, NoAuthority } from './discovery.ts';
import { sdk, SignInNeeded, type Challenge, type Grant, type GrantStore } from './grant.ts';
import { Registrations } from './registrations.ts';
import type { RemoteServer } from './remote-server.ts';
import { TokenEndpoint } from './token-endpoint.ts';
import { TokenKeeper, type Obtain } from './token-keeper.ts';

const CLIENT_TOKEN_LIFETIME_MS = 30 * 86_400_000;

/** Whose sign-in a connection uses. */
export interface Holder {
  readonly serverId: string;
  readonly userId: string | null;
  readonly grantId: string | undefined;
}

const lacksScope = (challenge: { error?: string | undefined }): boolean => challenge.error === 'insufficient_scope';

/** The spec's "Step-Up Authorization Flow": nobody is to be sent round again for a scope that they have. */
async function shortfallOf(asked: string | undefined, held: string | undefined): Promise<string> {
  return asked && !(await sdk()).isStrictScopeSuperset(asked, held)
    ? `it refuses the token, though that has the scope that it asks for (${asked}), so only another account may help`
    : `it asks for more scope (${asked ?? 'unnamed'})`;
}

/** Gives each connection its tokens, by one of three ways: a person's sign-in, client credentials, or none yet. */
@Injectable()
export class Bearers {
  /** Weakly, so that a grant has one keeper for as long as a connection uses it. */
  private readonly keepers = new Map<string, WeakRef<TokenKeeper>>();
  private readonly sweeper = new FinalizationRegistry<string>(
    (name) => this.keepers.get(name)?.deref() ?? this.keepers.delete(name),
  );
  /** By address. It spares a server that keeps refusing the hub a discovery for each refusal. */
  private readonly withoutOAuth = new LRUCache<string, true>({ max: 1000, ttl: 60_000 });

  constructor(
    private readonly credentials: Credentials,
    private readonly discovery: Discovery,
    private readonly registrations: Registrations,
    private readonly endpoint: TokenEndpoint,
    private readonly challenges: Challenges,
    private readonly records: Records,
    private readonly claims: Claims,
  ) {}

  of(server: RemoteServer, holder: Holder): Bearer {
    if (server.oauth?.grant === 'client_credentials') return this.ofClient(server);
    return holder.grantId ? this.ofGrant(server, holder, holder.grantId) : this.ofNobody(server, holder);
  }

  private ofNobody(server: RemoteServer, holder: Holder): Bearer {
    return {
      token: () => Promise.resolve(undefined),
      recover: async ({ status, header }) => {
        const challenge = await challengeIn(header);
        if (status === 403 && !lacksScope(challenge)) return false;
        if (!server.oauth && !challenge.resourceMetadataUrl && !(await this.hasAuthority(server))) return false;
        return this.demandSignIn(holder, challenge, 'nobody has signed in');
      },
    };
  }

  private ofGrant(server: RemoteServer, holder: Holder, grantId: string): Bearer {
    const store = this.credentials.grantStore(grantId);
    const keeper = this.keeperOf(grantId, store);
    const refresh: Obtain = async (last) => {
      if (!last || !(await store.read())) throw new SignInNeeded('the sign-in has ended');
      return this.endpoint.refresh(server, last);
    };
    const recover = async ({ status, header, token, isRepeat }: Rebuff): Promise<boolean> => {
      const challenge = await challengeIn(header);
      if (lacksScope(challenge))
        return this.demandSignIn(holder, challenge, await shortfallOf(challenge.scope, keeper.grant?.scope));
      if (status === 403) return false;
      // Servers do move to another issuer, whose tokens the old one cannot give.
      const issuer = keeper.grant?.authority.issuer;
      const named = await this.discovery.authorityOf(server, challenge, { issuer }).catch(() => undefined);
      if (named && issuer && named.issuer !== issuer) {
        const cause = `it has moved to ${named.issuer}`;
        await store.end(cause);
        return this.demandSignIn(holder, challenge, cause);
      }
      if (!isRepeat) await keeper.renewed(token, refresh);
      return !isRepeat;
    };
    return { token: async () => (await keeper.current(refresh)).accessToken, recover: onceForEach(recover) };
  }

  private ofClient(server: RemoteServer): Bearer {
    const name = hash('sha256', JSON.stringify([server.url, server.oauth]), 'base64url');
    const keeper = this.keeperOf(name, {
      read: async () => (await this.records.find('client token', name))?.value as Grant | undefined,
      write: (grant) => this.records.put('client token', name, grant, { lifetimeMs: CLIENT_TOKEN_LIFETIME_MS }),
      end: () => this.records.remove('client token', name),
    });
    const obtainFor =
      (given?: Challenge): Obtain =>
      async (last) => {
        const challenge = given ?? (last ? {} : await this.discovery.challengeOf(server));
        const options = { issuer: last?.authority.issuer };
        const authority =
          last && !given ? last.authority : await this.discovery.authorityOf(server, challenge, options);
        const client = await this.registrations.presetAt(authority, server);
        const first = server.oauth?.scopes.join(' ') || (challenge.scope ?? authority.scopes?.join(' '));
        const scope = (await sdk()).computeScopeUnion(last ? last.scope : first, given?.scope);
        return this.endpoint.forClient(server, { authority, client, scope }, (last?.serial ?? 0) + 1);
      };
    const obtain = obtainFor();
    return {
      token: async () => (await keeper.current(obtain)).accessToken,
      recover: async ({ status, header, token, isRepeat }) => {
        const challenge = await challengeIn(header);
        const isWider =
          lacksScope(challenge) && (await sdk()).isStrictScopeSuperset(challenge.scope, keeper.grant?.scope);
        const isOutdated = token !== keeper.grant?.accessToken;
        if (isRepeat || (status === 403 && !isWider && !isOutdated)) return false;
        await keeper.renewed(token, obtainFor({ ...challenge, scope: isWider ? challenge.scope : undefined }));
        return true;
      },
    };
  }

  private async demandSignIn({ serverId, userId }: Holder, challenge: Challenge, cause: string): Promise<never> {
    // It only saves the sign-in a guess.
    await this.challenges.note(serverId, userId, challenge).catch(() => undefined);
    throw new SignInNeeded(cause);
  }

  private async hasAuthority(server: RemoteServer): Promise<boolean> {
    if (this.withoutOAuth.has(server.url)) return false;
    const found = await this.discovery.authorityOf(server, {}).catch((error: unknown) => {
      if (error instanceof NoAuthority) this.withoutOAuth.set(server.url, true);
    });
    return found !== undefined;
  }

  private keeperOf(id: string, store: GrantStore): TokenKeeper {
    const name = `token ${id}`;
    let keeper = this.keepers.get(name)?.deref();
    if (!keeper) {
      this.keepers.set(name, new WeakRef((keeper = new TokenKeeper(name, store, this.claims))));
      this.sweeper.register(keeper, name);
    }
    return keeper;
  }
}

/** Requests that are refused alike, at the same time, share one recovery. */
function onceForEach(recover: Bearer['recover']): Bearer['recover'] {
  const open = new Map<string, Promise<boolean>>();
  return (rebuff) => {
    const key = JSON.stringify(rebuff);
    const recovery = open.get(key) ?? recover(rebuff).finally(() => open.delete(key));
    open.set(key, recovery);
    return recovery;
  };
}
