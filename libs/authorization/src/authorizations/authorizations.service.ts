import { Injectable } from '@nestjs/common';
import { can, HubError, timeOrNull, type Account } from '@toolway/access';
import { LastUses, RosterService } from '@toolway/auth';
import { pageOf, type Page } from '@toolway/rest';
import { pathOfEndpoint, ViewsService } from '@toolway/view';
import type { AuthorizationsQuery, ShownAuthorization } from './authorization.schema.ts';
import { Authorizations, type Authorization } from './authorizations.ts';

@Injectable()
export class AuthorizationsService {
  constructor(
    private readonly authorizations: Authorizations,
    private readonly roster: RosterService,
    private readonly lastUses: LastUses,
    private readonly views: ViewsService,
  ) {}

  async list(account: Account, { user, clientId, ...query }: AuthorizationsQuery): Promise<Page<ShownAuthorization>> {
    const all = await this.authorizations.read(can(account, 'audit') ? {} : { userId: account.userId });
    const uses = await this.lastUses.read();
    const nameOf = ({ userId }: Authorization): string => this.roster.current.user(userId)?.username ?? '';
    const found = all.filter(
      (one) =>
        (user === undefined || [one.userId, nameOf(one)].includes(user)) && (clientId ?? one.clientId) === one.clientId,
    );
    return pageOf(found, query, {
      orders: {
        createdAt: ({ createdAt }) => createdAt.getTime(),
        clientName: ({ clientName }) => clientName,
        lastUsedAt: ({ id }) => uses.get(id) ?? 0,
      },
      idOf: ({ id }) => id,
      textOf: (one) => `${one.clientName} ${one.clientId} ${nameOf(one)}`,
      show: (one) => ({
        id: one.id,
        username: nameOf(one),
        clientId: one.clientId,
        clientName: one.clientName,
        endpoint: pathOfEndpoint(this.views.snapshot, one.endpointId) ?? null,
        createdAt: one.createdAt.toISOString(),
        expiresAt: one.expiresAt.toISOString(),
        lastUsedAt: timeOrNull(uses.get(one.id)),
      }),
    });
  }

  async revoke(account: Account, id: string): Promise<void> {
    const owner = this.authorizations.byId(id)?.userId;
    const mayRevoke = owner !== undefined && (owner === account.userId || can(account, 'manage'));
    if (!mayRevoke) throw new HubError('not_found', 'There is no such authorization.');
    await this.authorizations.end(account.actor, { id });
  }
}
