import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolway/access';
import { hashToken, newToken, RosterService } from '@toolway/auth';
import { ChangesService, type AuditFacts, type Change, type Tracked } from '@toolway/changes';
import { OAuthRecordEntity } from '@toolway/oauth';
import { Chores } from '@toolway/replicas';
import { SettingsService } from '@toolway/settings';
import { Any, DataSource, LessThan, MoreThan, type FindOptionsWhere } from 'typeorm';
import { AuthorizationEntity } from './authorization.entity.ts';

export type Authorization = Readonly<AuthorizationEntity>;
export type Consented = Pick<Authorization, 'userId' | 'clientId' | 'clientName' | 'resource' | 'endpointId'>;

const MAX_PER_USER = 200;
/** For the client to redeem its code. */
const FIRST_LIFETIME_MS = 900_000;
const SWEEP_MS = 600_000;

export const SERVER_ACTOR: Actor = { kind: 'system', name: 'authorization server' };

type Index = ReadonlyMap<string, Authorization>;

/** Authorizations are configuration, like keys: a call finds its own in memory, and a revoked one is gone at once. */
@Injectable()
export class Authorizations {
  private readonly tracked: Tracked<{ byId: Index; byGrantHash: Index }>;

  constructor(
    private readonly changes: ChangesService,
    private readonly dataSource: DataSource,
    private readonly roster: RosterService,
    private readonly settings: SettingsService,
    chores: Chores,
  ) {
    this.tracked = changes.track({ byId: new Map(), byGrantHash: new Map() }, async (manager) => {
      const all = await manager.find(AuthorizationEntity);
      const by = (field: 'id' | 'grantHash'): Index => new Map(all.map((one) => [one[field], one]));
      return { byId: by('id'), byGrantHash: by('grantHash') };
    });
    chores.add('remove expired authorizations', SWEEP_MS, async () => {
      const expired = { expiresAt: LessThan(new Date()) };
      if (await dataSource.manager.existsBy(AuthorizationEntity, expired))
        await this.end(SERVER_ACTOR, expired, 'expire');
    });
  }

  byId(id: string): Authorization | undefined {
    return this.tracked.current.byId.get(id);
  }

  ofGrant(grantId: string): Authorization | undefined {
    return this.tracked.current.byGrantHash.get(hashToken(grantId));
  }

  /** Those that have not expired, from the database. */
  read(where: FindOptionsWhere<AuthorizationEntity>): Promise<Authorization[]> {
    return this.dataSource.manager.findBy(AuthorizationEntity, { ...where, expiresAt: MoreThan(new Date()) });
  }

  /** Resolves with the id of its grant, which is a secret. A user's oldest gives way to one too many. */
  async create(actor: Actor, consented: Consented): Promise<string> {
    const grantId = newToken('');
    const times = { createdAt: new Date(), expiresAt: new Date(Date.now() + FIRST_LIFETIME_MS) };
    const authorization = { ...consented, ...times, id: randomUUID(), grantHash: hashToken(grantId) };
    await this.changes.write(actor, async (change) => {
      const query = {
        where: { userId: consented.userId },
        order: { expiresAt: 'DESC' },
        skip: MAX_PER_USER - 1,
      } as const;
      for (const { id } of await change.manager.find(AuthorizationEntity, query))
        await this.remove(change, { id }, 'expire');
      await change.manager.insert(AuthorizationEntity, authorization);
      change.audit({ ...this.auditOf(authorization, 'create'), before: null, after: this.factsOf(authorization) });
    });
    return grantId;
  }

  /** For a token that is being issued. It changes nothing that a call reads, so it does not take the write path. */
  async prolong(grantId: string): Promise<void> {
    const [authorization] = await this.read({ grantHash: hashToken(grantId) });
    if (!authorization) return;
    const { current } = this.settings;
    const useful =
      Date.now() +
      Math.max(current['oauthServer.accessTokenLifetimeMs'], current['oauthServer.refreshTokenLifetimeMs']);
    const last = authorization.createdAt.getTime() + current['oauthServer.authorizationLifetimeMs'];
    await this.dataSource.manager.update(AuthorizationEntity, authorization.id, {
      expiresAt: new Date(Math.min(useful, last)),
    });
  }

  end(
    actor: Actor,
    where: FindOptionsWhere<AuthorizationEntity>,
    verb: 'revoke' | 'expire' = 'revoke',
  ): Promise<number> {
    return this.changes.write(actor, (change) => this.remove(change, where, verb));
  }

  /** Resolves with their number. */
  async remove(
    change: Change,
    where: FindOptionsWhere<AuthorizationEntity>,
    verb: 'revoke' | 'expire',
  ): Promise<number> {
    const found = await change.manager.findBy(AuthorizationEntity, where);
    await change.manager.delete(AuthorizationEntity, where);
    await change.manager.delete(OAuthRecordEntity, { owner: Any(found.map(({ grantHash }) => grantHash)) });
    for (const one of found) change.audit({ ...this.auditOf(one, verb), before: this.factsOf(one), after: null });
    return found.length;
  }

  private auditOf({ id, clientName }: Authorization, verb: string): Omit<AuditFacts, 'before' | 'after'> {
    return { action: `authorization.${verb}`, targetId: id, targetName: clientName };
  }

  private factsOf({ userId, clientId, resource }: Authorization): object {
    return { user: this.roster.current.user(userId)?.username, clientId, resource };
  }
}
