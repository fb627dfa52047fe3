import { Injectable } from '@nestjs/common';
import type { Principal } from '@toolway/access';
import { LastUses, PrincipalsService, type AccessTokens } from '@toolway/auth';
import { ChangesService } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import type { FastifyRequest } from 'fastify';
import { decodeJwt } from 'jose/jwt/decode';
import { LRUCache } from 'lru-cache';
import { HubTokens } from './hub-tokens.ts';
import { IssuerTokens } from './issuer-tokens.ts';
import { refusedToken, type TokenKind, type Verified } from './token-kind.ts';

const MAX_REMEMBERED_LENGTH = 32 * 2 ** 20;

/** The end of the token's signature. A map hashes all of a key at each look-up, and a company's token has 1.5 kB. */
const keyOf = (header: string): string => header.slice(-43);

interface Remembered extends Verified {
  /** Whole, as it comes with each request, so that the token need not be cut out of it. */
  readonly header: string;
  readonly kind: TokenKind;
  /** Of the secret key at its check. A rotation voids what the hub has signed. */
  readonly keyId: string;
  /** As of this revision of the configuration. */
  revision: number;
  principal: Principal | undefined;
}

/** Checks a token's signature once, and from then on only whether its holder still has access. */
@Injectable()
export class AccessTokensService implements AccessTokens {
  private readonly remembered = new LRUCache<string, Remembered>({
    maxSize: MAX_REMEMBERED_LENGTH,
    sizeCalculation: ({ header, proof = '' }) => header.length + proof.length + 500,
  });

  constructor(
    private readonly hubTokens: HubTokens,
    private readonly issuerTokens: IssuerTokens,
    private readonly changes: ChangesService,
    private readonly lastUses: LastUses,
    private readonly secrets: Secrets,
    private readonly environment: Environment,
    principals: PrincipalsService,
  ) {
    principals.accessTokens = this;
  }

  recall(header: string): Principal | undefined {
    const known = this.remembered.get(keyOf(header));
    if (known?.header !== header || known.expiresAt <= Date.now()) return undefined;
    if (known.revision !== this.changes.loadedRevision) {
      known.revision = this.changes.loadedRevision;
      known.principal = known.keyId === this.secrets.keyId ? known.kind.principalOf(known.id, known.proof) : undefined;
    }
    if (known.kind === this.hubTokens && known.principal) this.lastUses.note(known.id);
    return known.principal;
  }

  claims(token: string): boolean {
    return this.kindOf(token) !== undefined;
  }

  isForHub(token: string, request: FastifyRequest): boolean {
    const kind = this.kindOf(token);
    return (
      kind === this.hubTokens ||
      (kind !== undefined && this.issuerTokens.namesHub(decodeJwt(token), this.environment.addressFor(request)))
    );
  }

  async check(token: string, header: string, request: FastifyRequest): Promise<Principal> {
    const kind = this.kindOf(token);
    const { keyId } = this.secrets;
    if (kind) {
      const { id, proof, expiresAt } = await kind.verify(token, this.ownAddress(request));
      const remembered = { id, proof, expiresAt, header, kind, keyId, revision: -1, principal: undefined };
      this.remembered.set(keyOf(header), remembered);
    }
    const principal = this.recall(header);
    if (!principal) throw refusedToken('has been revoked, or its user is disabled');
    return principal;
  }

  renew(id: string, proof: string | undefined): Principal | undefined {
    return this.hubTokens.principalOf(id) ?? this.issuerTokens.principalOf(id, proof);
  }

  /** An audience is compared with it, so the caller's word for it is not enough. */
  private ownAddress(request: FastifyRequest): string {
    const address = this.environment.addressFor(request);
    const { localAddress = '', localPort } = request.socket;
    const hosts = ['localhost', localAddress.replace(/^::ffff:/, ''), `[${localAddress}]`].map(
      (host) => `${host}:${localPort}`,
    );
    return this.environment.publicUrl || hosts.includes(request.host) ? address : '';
  }

  private kindOf(token: string): TokenKind | undefined {
    try {
      const unverified = decodeJwt(token);
      return [this.hubTokens, this.issuerTokens].find((kind) => kind.claims(unverified));
    } catch {
      return undefined;
    }
  }
}
