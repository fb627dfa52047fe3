import { Injectable } from '@nestjs/common';
import { principalOf, type Principal } from '@toolway/access';
import { RosterService } from '@toolway/auth';
import { ChangesService } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { SettingsService } from '@toolway/settings';
import type { JWTPayload } from 'jose';
import { jwtVerify } from 'jose/jwt/verify';
import { Authorizations, type Authorization } from '../authorizations/authorizations.ts';
import { refusedToken, refuseInvalid, type TokenKind, type Verified } from './token-kind.ts';

/** Names the authorization by a secret that is stored as a hash, so the signing key alone grants nothing. */
export const GRANT_CLAIM = 'toolway_grant';
export const ALGORITHM = 'HS256';

/** The access tokens of the hub's own authorization server. */
@Injectable()
export class HubTokens implements TokenKind {
  /** An authorization is another object after each change of the configuration. */
  private readonly principals = new WeakMap<Authorization, Principal>();

  constructor(
    private readonly authorizations: Authorizations,
    private readonly roster: RosterService,
    private readonly settings: SettingsService,
    private readonly changes: ChangesService,
    private readonly secrets: Secrets,
  ) {}

  get key(): Buffer {
    return this.secrets.deriveKey('access tokens');
  }

  claims(unverified: JWTPayload): boolean {
    return GRANT_CLAIM in unverified;
  }

  async verify(token: string): Promise<Verified> {
    const { payload } = await jwtVerify(token, this.key, { algorithms: [ALGORITHM], typ: 'at+jwt' }).catch(
      refuseInvalid,
    );
    const grantId = String(payload[GRANT_CLAIM]);
    // The consent may have been given a moment ago, on another replica.
    if (!this.authorizations.ofGrant(grantId)) await this.changes.reach(Infinity);
    const authorization = this.authorizations.ofGrant(grantId);
    if (!authorization) throw refusedToken('has been revoked');
    return { id: authorization.id, expiresAt: (payload.exp ?? 0) * 1000 };
  }

  principalOf(id: string): Principal | undefined {
    const authorization = this.authorizations.byId(id);
    if (!authorization) return undefined;
    const known = this.principals.get(authorization);
    if (known) return known;
    const { userId, clientName: name, endpointId } = authorization;
    const user = this.roster.current.user(userId);
    if (!user?.enabled || !this.settings.current['oauthServer.enabled']) return undefined;
    const principal = principalOf({
      ...this.roster.current.principalOfUser(user),
      kind: 'client',
      id,
      name,
      endpointIds: [endpointId],
    });
    this.principals.set(authorization, principal);
    return principal;
  }
}
