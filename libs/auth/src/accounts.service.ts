import { Injectable, type ExecutionContext } from '@nestjs/common';
import { NOBODY, permissionsOf, type Account, type Principal } from '@toolway/access';
import { ChangesService } from '@toolway/changes';
import type { FastifyRequest } from 'fastify';
import type { ApiToken } from './api-token.schema.ts';
import { LastUses } from './last-uses.ts';
import { isFromLocalAdmin, LOCAL_ACCOUNT } from './local-admin.ts';
import { Refusal, sourceOf } from './refusals.ts';
import { RosterService } from './roster.service.ts';
import { Jwts, type Claims } from './sign-in/jwt.ts';
import { SignInsService } from './sign-in/sign-ins.service.ts';
import { API_TOKEN_MARK, bearerTokenIn, hashToken } from './tokens.ts';

/** What a credential proves. */
interface Proof {
  readonly userId: string;
  readonly apiToken?: ApiToken;
  readonly signInId?: string;
}

/** Says who a request to the REST API is from. Roles are read anew each time, never from a token. */
@Injectable()
export class AccountsService {
  constructor(
    private readonly roster: RosterService,
    private readonly jwts: Jwts,
    private readonly signIns: SignInsService,
    private readonly lastUses: LastUses,
    private readonly changes: ChangesService,
  ) {}

  async authenticate(context: ExecutionContext): Promise<Account> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    if (request.headers.authorization === undefined && isFromLocalAdmin(request)) return LOCAL_ACCOUNT;
    const token = bearerTokenIn(request.headers.authorization);
    if (token === undefined) {
      const remedy =
        'Send the header "Authorization: Bearer <token>", with a token from /api/v1/auth/login or from `toolway tokens add`.';
      throw new Refusal('token_required', `A token is required. ${remedy}`);
    }
    const claims = token.startsWith(API_TOKEN_MARK) ? undefined : await this.jwts.claimsIn(context);
    const prove = async (): Promise<Proof> => (claims ? this.proveSignIn(claims) : this.proveApiToken(token));
    return this.accountBy(prove, sourceOf(request));
  }

  private async accountBy(prove: () => Promise<Proof>, source: string | undefined): Promise<Account> {
    const { userId, apiToken, signInId } = await prove();
    // Single sign-on may have made the user on another replica a moment ago.
    if (!this.roster.current.user(userId)) await this.changes.reach(Infinity);
    const roster = this.roster.current;
    const user = roster.user(userId);
    const actor = { kind: 'user', name: user?.username ?? '', token: apiToken?.name, source } as const;
    if (!user?.enabled) throw new Refusal('token_refused', "The token's user is disabled.", actor);
    if (apiToken) this.lastUses.note(apiToken.id);

    const role = apiToken?.role ?? user.role;
    const permissions = permissionsOf(role, user.role);
    const isCurrent = (): Promise<boolean> =>
      this.accountBy(prove, source).then(
        (now) => permissions.every((permission) => now.permissions.includes(permission)),
        (error: unknown) => {
          if (error instanceof Refusal) return false;
          throw error;
        },
      );
    const principalNow = (): Principal => {
      const { current } = this.roster;
      const now = current.user(userId);
      if (!now?.enabled) return NOBODY;
      return current.principalOfUser(now, now.role === 'admin' && permissions.includes('manage'));
    };
    return {
      userId,
      username: user.username,
      role,
      permissions,
      signInId,
      actor,
      isCurrent,
      get principal() {
        return principalNow();
      },
    };
  }

  private async proveSignIn({ sub, sid, exp }: Claims): Promise<Proof> {
    if (exp * 1000 > Date.now() && (await this.signIns.isOpen(sid, sub))) return { userId: sub, signInId: sid };
    const name = this.roster.current.user(sub)?.username;
    throw new Refusal(
      'token_refused',
      'The sign-in has ended. Sign in again.',
      name ? { kind: 'user', name } : undefined,
    );
  }

  private proveApiToken(token: string): Proof {
    const roster = this.roster.current;
    const tokenHash = hashToken(token);
    const apiToken = roster.apiTokens.find((one) => one.tokenHash === tokenHash);
    if (!apiToken) throw new Refusal('token_refused', 'The API token is unknown.');
    if (Date.parse(apiToken.expiresAt) > Date.now()) return { userId: apiToken.ownerId, apiToken };
    const name = roster.user(apiToken.ownerId)?.username ?? '';
    throw new Refusal('token_refused', 'The API token has expired.', { kind: 'user', name, token: apiToken.name });
  }
}
