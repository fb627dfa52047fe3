import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { can, HubError, invalid, permissionsOf, timeOrNull, type Account, type RolePermission } from '@toolway/access';
import { API_TOKEN_MARK, ApiTokensService, LastUses, newToken, traceOf, type ApiToken } from '@toolway/auth';
import { pageOf, type Page } from '@toolway/rest';
import type { Configuration } from '../editing/configuration.ts';
import { checkRoom, taken } from '../editing/editor.ts';
import { Edits } from '../editing/edits.ts';
import type { Names } from '../editing/names.ts';
import type { ShownToken, TokenForm, TokensQuery } from './token.schema.ts';

/** Every token for an account with this permission, and otherwise its own. */
function tokensFor(account: Account, permission: RolePermission, { apiTokens }: Configuration): Names<ApiToken> {
  const isOwn = ({ ownerId }: ApiToken): boolean => ownerId === account.userId;
  return can(account, permission) ? apiTokens.preferring(isOwn) : apiTokens.where(isOwn);
}

/** A token that could make another could outlast its expiry, and outgrow its role. An admin's can make a user anyway. */
function checkMayManage(account: Account): void {
  if (account.signInId !== undefined || can(account, 'manage')) return;
  throw new HubError('forbidden', "Tokens are managed after a sign-in, or with an admin's token.");
}

@Injectable()
export class TokensService {
  constructor(
    private readonly edits: Edits,
    private readonly apiTokens: ApiTokensService,
    private readonly lastUses: LastUses,
  ) {}

  async list(account: Account, { owner, ...query }: TokensQuery): Promise<Page<ShownToken>> {
    const uses = await this.lastUses.read();
    const { current } = this.edits;
    const isOwned = ({ ownerId }: ApiToken): boolean =>
      owner === undefined || current.users.find(owner)?.id === ownerId;
    return pageOf(tokensFor(account, 'audit', current).all.filter(isOwned), query, {
      orders: {
        name: ({ name }) => name,
        expiresAt: ({ expiresAt }) => expiresAt,
        lastUsedAt: ({ id }) => uses.get(id) ?? 0,
      },
      idOf: ({ id }) => id,
      textOf: ({ name, tokenPrefix }) => `${name} ${tokenPrefix}`,
      show: (token) => this.show(token, uses.get(token.id)),
    });
  }

  async create(account: Account, { owner = account.userId, ...form }: TokenForm): Promise<ShownToken> {
    checkMayManage(account);
    if (!can(account, 'manage') && owner !== account.userId && owner !== account.username) {
      throw new HubError('forbidden', "Only an admin may make another user's token.");
    }
    if (Date.parse(form.expiresAt) <= Date.now()) throw invalid([{ field: 'expiresAt', detail: 'is in the past' }]);
    const token = newToken(API_TOKEN_MARK);
    const made = await this.edits.write(account, async ({ change, stored }) => {
      const { id: ownerId, role } = stored.users.get(stored.users.idOf(owner, 'owner'));
      if (permissionsOf(form.role, role).length < permissionsOf(form.role).length) {
        throw invalid([{ field: 'role', detail: `allows more than its owner's, which is ${role}` }]);
      }
      if (stored.apiTokens.named(form.name).some((other) => other.ownerId === ownerId)) throw taken('token', form.name);
      if (!can(account, 'manage')) checkRoom(tokensFor(account, 'manage', stored));
      const apiToken = { ...form, ...traceOf(token), id: randomUUID(), ownerId };
      await this.apiTokens.save(change, [apiToken]);
      return apiToken;
    });
    return { ...this.show(made, undefined), token };
  }

  async delete(account: Account, ref: string): Promise<void> {
    checkMayManage(account);
    await this.edits.write(account, ({ change, stored }) =>
      this.apiTokens.remove(change, [tokensFor(account, 'manage', stored).get(ref).id]),
    );
  }

  private show({ ownerId, tokenHash, ...token }: ApiToken, usedAt: number | undefined): ShownToken {
    return { ...token, owner: this.edits.current.roster.user(ownerId)?.username ?? '', lastUsedAt: timeOrNull(usedAt) };
  }
}
