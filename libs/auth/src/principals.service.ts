import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import { Keyring } from './keyring.ts';
import { LastUses } from './last-uses.ts';
import { isFromLocalAdmin, LOCAL_PRINCIPAL } from './local-admin.ts';
import { isLocalRequest } from './local-request.ts';
import { Refusal } from './refusals.ts';
import { RosterService } from './roster.service.ts';
import { API_TOKEN_MARK } from './tokens.ts';

/** A timer holds no more than 24 days, and does not run while the machine sleeps. */
const MAX_WAIT_MS = 60_000;

const NEW_KEY = 'Keys are made with `toolway keys add`, or at /api/v1/keys.';

const WHY_REFUSED = {
  disabled: 'is disabled',
  expired: 'has expired',
  'owner-disabled': 'belongs to a user who is disabled',
  rotated: 'has been rotated',
};

function whyUnknown(token: string): string {
  if (token.startsWith(API_TOKEN_MARK)) return 'This is an API token, which opens only the REST API.';
  if (!/^ey[\w-]*\.[\w-]+\./.test(token)) return 'The key is unknown.';
  return "This is a JWT, and no key. A sign-in's token opens only the REST API, and an issuer's needs the settings tokenIssuer.enabled and tokenIssuer.issuer.";
}

/** The OAuth access tokens that the hub accepts beside its keys. */
export interface AccessTokens {
  /** For an Authorization header whose token has been checked before, and still counts. */
  recall(header: string): Principal | undefined;
  /** Whether a token claims to be one of them. */
  claims(token: string): boolean;
  /** Whether it also claims to be meant for this hub. */
  isForHub(token: string, request: FastifyRequest): boolean;
  /** Rejects with a `Refusal` for a token that does not count. `header` is what `recall` will know it by. */
  check(token: string, header: string, request: FastifyRequest): Promise<Principal>;
  renew(id: string, proof: string | undefined): Principal | undefined;
}

/** A JWT begins with `{"` in base64. */
const BEARER_JWT = /^Bearer +ey/i;

/** Says who an MCP request is from, without asking the database. */
@Injectable()
export class PrincipalsService implements OnModuleDestroy {
  /** `expired`: a token has stopped counting, with no change of the configuration. */
  readonly events = new EventEmitter<{ expired: [] }>();
  /** Set by the lib that knows them. */
  accessTokens: AccessTokens | undefined;
  private held: Keyring | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly roster: RosterService,
    private readonly lastUses: LastUses,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {}

  /** Of the keys that are in force. */
  get keyNames(): string[] {
    const { current } = this.roster;
    return current.keys.flatMap((key) => (current.stateOf(key) === 'active' ? key.name : []));
  }

  /** The principal as it stands now; nothing once it has been revoked. */
  find(id: string): Principal | undefined {
    return this.keyring.byId(id) ?? this.accessTokens?.renew(id, undefined);
  }

  /** The same, and nothing either once the token that it came with no longer counts. */
  renew(id: string, proof: string | undefined): Principal | undefined {
    const principal = proof === undefined ? this.keyring.byId(id) : this.keyring.byTokenHash(proof);
    return principal?.id === id ? principal : this.accessTokens?.renew(id, proof);
  }

  /** Only the first request with an access token has to wait. */
  authenticate(request: FastifyRequest): Principal | Promise<Principal> {
    const { authorization } = request.headers;
    const { accessTokens } = this;
    if (!accessTokens || authorization === undefined || !BEARER_JWT.test(authorization)) return this.byKey(request);
    const found = accessTokens.recall(authorization) ?? this.byNewToken(accessTokens, authorization, request);
    if (!found) return this.byKey(request);
    // It is meant for the hub, so no server's `passthroughHeaders` may find it.
    request.headers.authorization = undefined;
    return found;
  }

  onModuleDestroy(): void {
    clearTimeout(this.timer);
  }

  /** Nothing if it is no access token of the hub's. */
  private byNewToken(tokens: AccessTokens, header: string, request: FastifyRequest): Promise<Principal> | undefined {
    const token = header.slice('Bearer'.length).trimStart();
    if (this.keyring.byToken(token)) return undefined;
    const keyHeader = this.settings.current['routing.bearerAuthHeaderName'].toLowerCase();
    // Beside a key in another header, it may be the caller's token for a server.
    const hasKey = keyHeader !== 'authorization' && request.headers[keyHeader] !== undefined;
    const isOurs = hasKey ? tokens.isForHub(token, request) : tokens.claims(token);
    return isOurs ? tokens.check(token, header, request) : undefined;
  }

  private byKey(request: FastifyRequest): Principal {
    const header = this.settings.current['routing.bearerAuthHeaderName'];
    const credential = request.headers[header.toLowerCase()];
    if (credential) return this.holderOf(String(credential));
    if (isFromLocalAdmin(request)) {
      // A key that is meant to limit a client must not be overlooked for the name of its header.
      const { authorization } = request.headers;
      if (authorization === undefined) return LOCAL_PRINCIPAL;
      // Nor may a server's `passthroughHeaders` find it there.
      request.headers.authorization = undefined;
      return this.holderOf(authorization);
    }

    const { anonymous } = this.keyring;
    if (anonymous && (this.environment.allowRemoteAnonymous || isLocalRequest(request))) return anonymous;
    const remedy = `Send the header "${header}: Bearer <key>"`;
    const { 'oauthServer.enabled': hasServer, 'tokenIssuer.enabled': hasIssuer } = this.settings.current;
    const needed =
      hasServer || hasIssuer ? 'A key is required, unless the client signs in by OAuth' : 'A key is required';
    throw new Refusal(
      'key_required',
      anonymous
        ? `Anonymous access covers only clients on the hub's own machine. ${remedy}, or start the hub with TOOLWAY_ALLOW_ANONYMOUS=true.`
        : `${needed}. ${remedy}. ${NEW_KEY}`,
    );
  }

  private holderOf(credential: string): Principal {
    const token = credential.replace(/^Bearer\s+/i, '');
    const { keyring } = this;
    const principal = keyring.byToken(token);
    if (principal) {
      this.lastUses.note(principal.id);
      return principal;
    }
    const { key, state = 'active' } = keyring.identify(token) ?? {};
    const why = state === 'active' ? whyUnknown(token) : `The key ${WHY_REFUSED[state]}.`;
    throw new Refusal('key_refused', `${why} ${NEW_KEY}`, key && { kind: 'key', name: key.name });
  }

  private get keyring(): Keyring {
    const { held, roster } = this;
    const isValid = held?.roster === roster.current && (held.validUntil === Infinity || held.validUntil > Date.now());
    if (isValid) return held;
    if (held?.roster === roster.current) queueMicrotask(() => this.events.emit('expired'));
    this.held = new Keyring(roster.current, Date.now());
    this.watch();
    return this.held;
  }

  /** Open streams must close when their key expires, though no request comes. */
  private watch(): void {
    const leftMs = this.keyring.validUntil - Date.now();
    clearTimeout(this.timer);
    if (leftMs < Infinity) this.timer = setTimeout(() => this.watch(), Math.min(leftMs, MAX_WAIT_MS)).unref();
  }
}
