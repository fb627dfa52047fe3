import { hash } from 'node:crypto';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { HubError, principalOf, unionOf, type Principal } from '@toolway/access';
import { admits, mayCall, PrincipalsService, RosterService } from '@toolway/auth';
import { ChangesService } from '@toolway/changes';
import { BoundedFetch, groupsAt, textAt } from '@toolway/oauth';
import { labelSchema } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { ViewsService } from '@toolway/view';
import type { JWTPayload, JWTVerifyGetKey } from 'jose';
import { jwtVerify } from 'jose/jwt/verify';
import { LRUCache } from 'lru-cache';
import { endpointPathIn } from '../resource.ts';
import { keysOf } from './issuer-keys.ts';
import { refusedToken, refuseInvalid, type TokenKind, type Verified } from './token-kind.ts';

const ID_MARK = 'issuer-';
const CLOCK_TOLERANCE_S = 30;
/** Clients renew a token when it is refused, so what is open at its expiry gets this long to go on. */
const GRACE_MS = 300_000;
const SWEEP_MS = 60_000;
const MAX_HOLDERS = 50_000;
const MAX_PROOFS_LENGTH = 32 * 2 ** 20;
const REMEDIES = {
  iss: 'That must be the setting tokenIssuer.issuer, to the letter.',
  aud: 'That must have a value of the setting tokenIssuer.audiences.',
};
/** For what another sign-in would not mend. */
const TELL_AN_ADMIN = "Tell the hub's admin.";

/** What a verified token says. As JSON it is the principal's proof. */
interface Facts {
  /** The settings under which it was checked. */
  readonly terms: string;
  readonly subject: string;
  readonly name: string;
  readonly groups: string[];
  /** Of the endpoints that its audiences name. Nothing if it opens all. */
  readonly paths: string[] | undefined;
  readonly expiresAt: number;
}

/** What a proof comes to at one revision of the configuration. */
interface Standing {
  readonly revision: number;
  readonly expiresAt: number;
  readonly principal: Principal | undefined;
}

const audiencesOf = ({ aud }: JWTPayload): string[] => [aud].flat().filter((one) => typeof one === 'string');

/** The access tokens of a company's own issuer. Their groups put the holder in teams, for as long as the token lasts. */
@Injectable()
export class IssuerTokens implements TokenKind, OnModuleDestroy {
  private readonly keys = new LRUCache<string, JWTVerifyGetKey>({
    max: 1,
    memoMethod: (issuer) => keysOf(issuer, this.fetches),
  });
  /** By proof, since one holder's clients each have a token of their own. */
  private readonly standings = new LRUCache<string, Standing>({
    maxSize: MAX_PROOFS_LENGTH,
    sizeCalculation: (_, proof) => proof.length + 500,
  });
  /** By holder, of the token that lasts longest. */
  private readonly latest = new LRUCache<string, { proof: string; expiresAt: number }>({
    maxSize: MAX_HOLDERS,
    sizeCalculation: () => 1,
  });
  private readonly sweep: NodeJS.Timeout;

  constructor(
    private readonly settings: SettingsService,
    private readonly roster: RosterService,
    private readonly changes: ChangesService,
    private readonly views: ViewsService,
    private readonly fetches: BoundedFetch,
    principals: PrincipalsService,
  ) {
    this.sweep = setInterval(() => this.standings.size > 0 && principals.events.emit('expired'), SWEEP_MS).unref();
  }

  private get terms(): string {
    const settings = Object.entries(this.settings.current).filter(([key]) => key.startsWith('tokenIssuer.'));
    return hash('sha256', JSON.stringify(settings), 'base64url');
  }

  /** Any JWT does, so that one of another issuer is refused as that. */
  claims(): boolean {
    return this.settings.current['tokenIssuer.enabled'] && this.settings.current['tokenIssuer.issuer'] !== '';
  }

  /** Whether it says that it is meant for this hub. */
  namesHub(unverified: JWTPayload, address: string): boolean {
    const audiences = this.settings.current['tokenIssuer.audiences'];
    return audiencesOf(unverified).some((one) => audiences.includes(one) || endpointPathIn(one, address) !== undefined);
  }

  async verify(token: string, address: string): Promise<Verified> {
    const {
      terms,
      settings: { current },
    } = this;
    const { 'tokenIssuer.issuer': issuer, 'tokenIssuer.audiences': audiences } = current;
    const checks = {
      issuer,
      ...(audiences.length > 0 && { audience: audiences }),
      requiredClaims: ['exp'],
      clockTolerance: CLOCK_TOLERANCE_S,
    };
    const { payload } = await jwtVerify(token, this.keys.memo(issuer), checks).catch((error: unknown) =>
      refuseInvalid(error, REMEDIES),
    );
    const subject = labelSchema.safeParse(textAt(payload, current['tokenIssuer.subjectClaim'])).data;
    if (subject === undefined)
      throw refusedToken('lacks the claim of the setting tokenIssuer.subjectClaim', TELL_AN_ADMIN);
    const facts: Facts = {
      terms,
      subject,
      name: labelSchema.safeParse(payload.preferred_username).data ?? subject,
      groups: groupsAt(payload, current['tokenIssuer.groupsClaim']),
      paths: audiences.length > 0 ? undefined : this.pathsIn(payload, address),
      expiresAt: ((payload.exp ?? 0) + CLOCK_TOLERANCE_S) * 1000,
    };
    // The same for each token of one holder, so that their sessions outlive a token.
    const id = ID_MARK + hash('sha256', JSON.stringify([issuer, subject]), 'base64url').slice(0, 22);
    return { id, proof: JSON.stringify(facts), expiresAt: facts.expiresAt };
  }

  principalOf(id: string, given: string | undefined): Principal | undefined {
    if (!id.startsWith(ID_MARK)) return undefined;
    const proof = given ?? this.latest.get(id)?.proof;
    if (proof === undefined) return undefined;
    const known = this.standings.get(proof);
    const standing = known?.revision === this.changes.loadedRevision ? known : this.standingOf(id, proof);
    return standing.expiresAt + GRACE_MS > Date.now() ? standing.principal : undefined;
  }

  onModuleDestroy(): void {
    clearInterval(this.sweep);
  }

  private pathsIn(payload: JWTPayload, address: string): string[] {
    if (address === '')
      throw refusedToken(
        'cannot be checked for its audience without PUBLIC_URL or the setting tokenIssuer.audiences',
        TELL_AN_ADMIN,
      );
    const paths = audiencesOf(payload).flatMap((audience) => endpointPathIn(audience, address) ?? []);
    if (paths.length === 0)
      throw refusedToken(
        'has a wrong "aud"',
        "That must be the endpoint's URL, while the setting tokenIssuer.audiences is empty.",
      );
    return paths;
  }

  /** None for a path that leads nowhere now, since the token may name others that do. */
  private endpointIdsAt(path: string): string[] {
    try {
      return [this.views.endpointAt(path).id];
    } catch (error) {
      if (error instanceof HubError) return [];
      throw error;
    }
  }

  private standingOf(id: string, proof: string): Standing {
    const facts = JSON.parse(proof) as Facts;
    const { expiresAt } = facts;
    const standing = { revision: this.changes.loadedRevision, expiresAt, principal: this.build(id, proof, facts) };
    this.standings.set(proof, standing);
    if (expiresAt >= (this.latest.get(id)?.expiresAt ?? 0)) this.latest.set(id, { proof, expiresAt });
    return standing;
  }

  /** A user with that identity adds their own grant, limits and connections. Their role gives nothing. */
  private build(id: string, proof: string, { terms, subject, name, groups, paths }: Facts): Principal | undefined {
    const roster = this.roster.current;
    const user = roster.userWith({ issuer: this.settings.current['tokenIssuer.issuer'], subject });
    if (terms !== this.terms || user?.enabled === false) return undefined;
    const claimed = new Set(groups);
    const teams = roster.teams.filter((team) => admits(team, claimed) ?? (user && team.memberIds.includes(user.id)));
    const holders = user ? (mayCall(user) ? [user, ...teams] : []) : teams;
    const grants = [unionOf(holders.map(({ grant }) => grant))] as const;
    return principalOf({
      user: undefined,
      ...(user && roster.principalOfUser(user, false)),
      kind: 'client',
      id,
      name,
      proof,
      endpointIds: paths?.flatMap((path) => this.endpointIdsAt(path)),
      grants,
    });
  }
}
