import { Injectable } from '@nestjs/common';
import { HubError, type Account, type Actor } from '@toolway/access';
import { newToken, SourceLimit } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { Environment, Logger } from '@toolway/environment';
import { ServersService, type Server } from '@toolway/servers';
import { Credentials } from '../credentials/credentials.ts';
import { explain } from '../explain.ts';
import { Records } from '../records.ts';
import { Challenges } from './challenges.ts';
import { Discovery } from './discovery.ts';
import { sdk, type Authority, type Grant } from './grant.ts';
import { Registrations } from './registrations.ts';
import { remoteServerOf, type RemoteServer } from './remote-server.ts';
import { isSecureAddress } from './secure-address.ts';
import { TokenEndpoint, type Terms } from './token-endpoint.ts';

export const CALLBACK_PATH = '/oauth/callback';

const ATTEMPT_MS = 900_000;
const ATTEMPTS_PER_MINUTE = 30;

/** A sign-in at a server that someone has begun. */
export interface Attempt extends Terms {
  readonly serverId: string;
  readonly destination: string;
  /** Null for a sign-in of the hub's own. */
  readonly userId: string | null;
  readonly actor: Actor;
  readonly codeVerifier: string;
  readonly redirectUri: string;
  /** The console's page to which the browser goes. No whole address, which whoever begins could forge. */
  readonly returnPath: string | undefined;
}

/** Throws why a code would not be safe there, before anyone is sent to sign in. */
function checkSafety({ issuer, metadata }: Authority, { oauth }: RemoteServer): void {
  const { authorization_endpoint: page, token_endpoint: tokens } = metadata;
  if (!/^https?:\/\//.test(page)) throw new Error('it has no web address at which to sign in');
  const plain = [page, tokens].find((address) => !isSecureAddress(address));
  if (plain !== undefined) throw new Error(`${plain} is not an https address`);
  // The spec's "Authorization Code Protection". Entra ID has PKCE and does not say so, so an admin's word counts too.
  if (!metadata.code_challenge_methods_supported && !(oauth?.issuer ?? oauth?.tokenEndpoint)) {
    throw new Error(
      `${issuer} does not say that it supports PKCE. An admin who knows that it does can set "oauth.issuer" to that address`,
    );
  }
}

/** Signs the hub, or one of its users, in to a server: the authorization code flow with PKCE. */
@Injectable()
export class CodeFlow {
  private readonly limit = new SourceLimit(ATTEMPTS_PER_MINUTE);

  constructor(
    private readonly servers: ServersService,
    private readonly credentials: Credentials,
    private readonly discovery: Discovery,
    private readonly registrations: Registrations,
    private readonly endpoint: TokenEndpoint,
    private readonly challenges: Challenges,
    private readonly records: Records,
    private readonly trail: AuditTrail,
    private readonly environment: Environment,
    private readonly logger: Logger,
  ) {}

  /** Resolves with the page for a browser to open. `address` is the hub's, as that browser knows it. */
  async begin(account: Account, server: Server, address: string, returnPath?: string): Promise<string> {
    const remote = remoteServerOf(server, this.environment.variables);
    await this.limit.count(account.userId);
    const userId = server.perUser ? account.userId : null;
    const redirectUri = remote.oauth?.redirectUri ?? address + CALLBACK_PATH;
    const state = newToken('');
    const noted = await this.challenges.of(server.id, userId);
    const had = await this.grantOf(server, userId);
    const { url, ...terms } = await this.request(remote, { noted, had, redirectUri, state }).catch((error: unknown) => {
      throw new HubError('provider_failed', `Cannot sign in to "${server.name}": ${explain(error)}.`);
    });
    const attempt: Attempt = {
      ...terms,
      serverId: server.id,
      destination: this.credentials.destinationOf(server),
      userId,
      actor: account.actor,
      redirectUri,
      returnPath,
    };
    await this.records.put('attempt', state, attempt, { lifetimeMs: ATTEMPT_MS });
    return url;
  }

  async attemptOf(query: URLSearchParams, actor: Actor): Promise<Attempt> {
    const found = await this.records.find('attempt', query.get('state') ?? '');
    if (found && !found.isUsed) return found.value as Attempt;
    throw this.refusal(
      actor,
      undefined,
      found ? 'this answer has been used already' : 'its state is unknown or has expired',
    );
  }

  /** A user's attempt is finished only by that user, or a link could put one person's account in another's hands. */
  async finish(query: URLSearchParams, actor: Actor, userId: string | null): Promise<Server> {
    const attempt = await this.attemptOf(query, actor);
    const server = this.servers.current.find(({ id }) => id === attempt.serverId);
    const refuse = (cause: string): HubError => this.refusal(actor, server, cause);
    if (attempt.userId !== userId) throw refuse('another user has begun it');
    if (!server || this.credentials.destinationOf(server) !== attempt.destination)
      throw refuse('the server has been changed since it began');
    if (!(await this.records.use('attempt', query.get('state') ?? '')))
      throw refuse('this answer has been used already');
    const grant = await this.redeem(remoteServerOf(server, this.environment.variables), attempt, query).catch(
      (error: unknown) => {
        throw refuse(explain(error));
      },
    );
    await this.challenges.forget(server.id, userId);
    await this.credentials.setGrant(attempt.actor, server, userId, grant);
    return server;
  }

  /** Removes a credential, and asks its issuer to revoke its tokens. Resolves with whether there was one. */
  async disconnect(actor: Actor, server: Server, userId: string | null): Promise<boolean> {
    const grant = await this.grantOf(server, userId);
    const wasThere = await this.credentials.remove(actor, server.id, userId);
    await this.challenges.forget(server.id, userId);
    try {
      if (grant) await this.endpoint.revoke(remoteServerOf(server, this.environment.variables), grant);
    } catch (error) {
      this.logger.warn(
        { server: server.name, cause: explain(error) },
        'A token is deleted here, but its issuer has not revoked it',
      );
    }
    return wasThere;
  }

  async grantOf(server: Server, userId: string | null): Promise<Grant | undefined> {
    const grantId = this.credentials.find(server, userId)?.grantId;
    return grantId ? this.credentials.grantStore(grantId).read() : undefined;
  }

  private async request(
    remote: RemoteServer,
    given: { noted: Awaited<ReturnType<Challenges['of']>>; had: Grant | undefined; redirectUri: string; state: string },
  ) {
    const { computeScopeUnion, startAuthorization } = await sdk();
    const { noted, had, redirectUri: redirectUrl, state } = given;
    if (!remote.oauth?.redirectUri && !isSecureAddress(redirectUrl)) {
      throw new Error(
        `its answer would come to ${redirectUrl}, which is neither https nor on loopback. Serve the hub over https, or set "oauth.redirectUri"`,
      );
    }
    const now = await this.discovery.challengeOf(remote);
    const authority = await this.discovery.authorityOf(
      remote,
      { resourceMetadataUrl: now.resourceMetadataUrl ?? noted?.resourceMetadataUrl },
      { issuer: had?.authority.issuer, mayGuess: true },
    );
    const { issuer, metadata, resource } = authority;
    checkSafety(authority, remote);

    // The spec's "Scope Selection Strategy", and for more scope, all that was granted before.
    const asked = computeScopeUnion(now.scope, noted?.scope);
    const first = remote.oauth?.scopes.join(' ') || (asked ?? authority.scopes?.join(' '));
    const wanted = computeScopeUnion(first, ...(had?.authority.issuer === issuer ? [had.scope, noted?.scope] : []));
    const scope =
      wanted &&
      computeScopeUnion(
        wanted,
        metadata.scopes_supported?.find((one) => one === 'offline_access'),
      );
    const client = await this.registrations.clientAt(authority, remote, redirectUrl, scope);
    const options = { metadata, clientInformation: client, redirectUrl, scope, state, resource };
    // An admin may have consented for everyone to a preset client. Asked again, Entra ID turns users away.
    const skipOfflineAccessConsentPrompt = remote.oauth?.clientId !== undefined;
    const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
      ...options,
      skipOfflineAccessConsentPrompt,
    });
    return { url: authorizationUrl.href, authority, client, scope, codeVerifier };
  }

  private async redeem(remote: RemoteServer, attempt: Attempt, query: URLSearchParams): Promise<Grant> {
    const {
      authority: { issuer, metadata },
      codeVerifier,
      redirectUri,
    } = attempt;
    const [authorizationCode, error] = [query.get('code'), query.get('error')];
    // Endpoints that an admin has named come with no issuer to compare.
    const isNamed = remote.oauth?.tokenEndpoint !== undefined && remote.oauth.issuer === undefined;
    const iss = isNamed ? undefined : (query.get('iss') ?? undefined);
    // First, since nothing else in an answer from another issuer may be shown (RFC 9207).
    const issParameterSupported = metadata.authorization_response_iss_parameter_supported === true;
    (await sdk()).validateAuthorizationResponseIssuer({ iss, expectedIssuer: issuer, issParameterSupported });
    if (!authorizationCode)
      throw new Error([error ?? 'the answer has no code', query.get('error_description')].filter(Boolean).join(': '));
    return this.endpoint.exchange(remote, attempt, { authorizationCode, codeVerifier, redirectUri, iss });
  }

  private refusal(actor: Actor, server: Server | undefined, cause: string): HubError {
    this.trail.noteRefusal(actor, {
      action: 'connection.refuse',
      targetId: server?.id ?? null,
      targetName: server?.name ?? '',
      after: { cause },
    });
    return new HubError('callback_refused', `The sign-in has failed: ${cause}. Begin again.`);
  }
}
