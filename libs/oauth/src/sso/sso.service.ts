import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { newToken, SignInsService, SourceLimit, sourceOf, type SignIn, type User } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { EncryptJWT } from 'jose/jwt/encrypt';
import { jwtDecrypt } from 'jose/jwt/decrypt';
import { explain } from '../explain.ts';
import { Provisioning, Unwelcome } from './provisioning.ts';
import { RelyingParty, type Binding } from './relying-party.ts';
import type { SignInMethods, SsoAnswer, SsoStart } from './sso.schema.ts';

const ATTEMPTS_PER_MINUTE = 300;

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
    return this.signIns.admit(await this.userOf(answer, source), source, 'sso');
  }

  private async userOf({ attempt: sealed, query }: SsoAnswer, source: string | undefined): Promise<User> {
    const refuse = (error: unknown): never => {
      const cause = explain(error);
      const identity = error instanceof Unwelcome ? error.identity : undefined;
      const facts = {
        action: 'sign-in.refuse',
        targetName: identity?.subject ?? '',
        after: { code: 'sso_refused', cause, identity },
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
    return this.provisioning.userFor(claims, source, link?.userId).catch((error: unknown) => {
      if (error instanceof Unwelcome) refuse(error);
      throw error;
    });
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
