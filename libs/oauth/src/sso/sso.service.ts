import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { newToken, SignInsService, SourceLimit, sourceOf, type SignIn, type User } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { labelSchema } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { EncryptJWT } from 'jose/jwt/encrypt';
import { jwtDecrypt } from 'jose/jwt/decrypt';
import { groupsAt, type Claims } from '../claims.ts';
import { explain } from '../explain.ts';
import { Provisioning, Unwelcome } from './provisioning.ts';
import { RelyingParty, type Binding } from './relying-party.ts';
import type { SignInMethods, SsoAnswer, SsoStart } from './sso.schema.ts';

const ATTEMPTS_PER_MINUTE = 300;
const MAX_AUDITED_GROUPS = 200;

interface Attempt extends Binding {
  /** The sign-in whose user is to have the identity. */
  readonly link: { userId: string; signInId: string } | undefined;
}

/** An attempt is kept by the browser that began it, so it ends on any replica, and in no other browser. */
@Injectable()
export class SsoService {
  private readonly limit = new SourceLimit(ATTEMPTS_PER_MINUTE);

  constructor(
    private readonly party: RelyingParty,
    private readonly provisioning: Provisioning,
    private readonly signIns: SignInsService,
    private readonly settings: SettingsService,
    private readonly secrets: Secrets,
    private readonly trail: AuditTrail,
    private readonly environment: Environment,
  ) {}

  private get key(): Buffer {
    return this.secrets.deriveKey('sso attempts');
  }

  methods(request: FastifyRequest): SignInMethods {
    const { 'sso.enabled': isEnabled, 'sso.name': name } = this.settings.current;
    return {
      passwords: this.signIns.takesPasswords,
      sso: isEnabled ? { name, redirectUri: this.redirectUriFor(request) } : null,
    };
  }

  async start(request: FastifyRequest, link?: Attempt['link']): Promise<SsoStart> {
    await this.admit(request);
    const binding = {
      state: newToken(''),
      nonce: newToken(''),
      verifier: newToken(''),
      redirectUri: this.redirectUriFor(request),
    };
    const attempt = new EncryptJWT({ ...binding, link })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime('10m');
    return { url: await this.party.authorizationUrl(binding), attempt: await attempt.encrypt(this.key) };
  }

  /** An API token could otherwise give itself a sign-in with all its user's rights. */
  startLink({ signInId, userId }: Account, request: FastifyRequest): Promise<SsoStart> {
    if (signInId === undefined)
      throw new HubError('wrong_state', 'An identity is linked after a sign-in, and not with an API token.');
    return this.start(request, { userId, signInId });
  }

  async finish(answer: SsoAnswer, request: FastifyRequest): Promise<SignIn> {
    await this.admit(request);
    const source = sourceOf(request);
    const { user, groups } = await this.userOf(answer, source);
    return this.signIns.admit(user, source, { method: 'sso', groups });
  }

  private async userOf(
    { attempt: sealed, query }: SsoAnswer,
    source: string | undefined,
  ): Promise<{ user: User; groups: string[] }> {
    const refuse = (error: unknown, groups?: string[]): never => {
      const cause = explain(error);
      const identity = error instanceof Unwelcome ? error.identity : undefined;
      const facts = {
        action: 'sign-in.refuse',
        targetName: identity?.subject ?? '',
        after: { code: 'sso_refused', cause, identity, groups },
      };
      this.trail.noteRefusal({ kind: 'anonymous', name: 'anonymous', source }, facts);
      throw new HubError('sso_refused', `Single sign-on has failed: ${cause}.`);
    };
    const { payload: attempt } = await jwtDecrypt<Attempt>(sealed, this.key).catch(() =>
      refuse(new Error('the attempt has expired. Begin again')),
    );
    const { link } = attempt;
    if (link && !(await this.signIns.isOpen(link.signInId, link.userId)))
      refuse(new Error('the sign-in that began it has ended'));
    const claims = await this.party.claimsFrom(query, attempt).catch(refuse);
    const groups = this.auditedGroupsIn(claims);
    const user = await this.provisioning.userFor(claims, source, link?.userId).catch((error: unknown) => {
      if (error instanceof Unwelcome) refuse(error, groups);
      throw error;
    });
    return { user, groups };
  }

  /** An admin has no other way to see how the provider spells them. */
  private auditedGroupsIn(claims: Claims): string[] {
    return groupsAt(claims, this.settings.current['sso.groupsClaim'])
      .slice(0, MAX_AUDITED_GROUPS)
      .filter((group) => labelSchema.safeParse(group).success);
  }

  private async admit(request: FastifyRequest): Promise<void> {
    if (!this.settings.current['sso.enabled'])
      throw new HubError('route_disabled', 'Single sign-on is turned off (setting sso.enabled).');
    await this.limit.count(sourceOf(request));
  }

  private redirectUriFor(request: FastifyRequest): string {
    return `${this.environment.addressFor(request)}/sign-in/callback`;
  }
}
