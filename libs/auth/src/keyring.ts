import type { Principal } from '@toolway/access';
import type { Key } from './key.schema.ts';
import { LOCAL_PRINCIPAL } from './local-admin.ts';
import type { KeyState, Roster } from './roster.ts';
import { hashToken } from './tokens.ts';

interface KnownToken {
  readonly key: Key;
  readonly tokenHash: string;
  readonly state: KeyState | 'rotated';
  /** Made at its first use, since each change of the configuration brings a new keyring. */
  principal: Principal | undefined;
}

/** The MCP principals of one roster at one time, by what a request brings. */
export class Keyring {
  readonly anonymous: Principal | undefined;
  /** When the first of its tokens expires. */
  readonly validUntil: number = Infinity;
  /** With those that do not count, so that their holders can be told why. */
  private readonly tokensByHash = new Map<string, KnownToken>();
  private readonly tokensByKeyId = new Map<string, KnownToken>();
  /** The valid tokens that have come, since hashing one is a twentieth of a call's cost. */
  private readonly holders = new Map<string, Principal>();

  constructor(
    readonly roster: Roster,
    now: number,
  ) {
    this.anonymous = roster.anonymous;
    for (const key of roster.keys) {
      const { tokenHash, expiresAt, previous } = key;
      const state = roster.stateOf(key, now);
      const token = { key, tokenHash, state, principal: undefined };
      this.tokensByKeyId.set(key.id, token);
      this.tokensByHash.set(tokenHash, token);
      if (state === 'active' && expiresAt !== null) this.validUntil = Math.min(this.validUntil, Date.parse(expiresAt));

      // A file may have made it another key's present token, and that one decides.
      if (!previous || this.tokensByHash.has(previous.tokenHash)) continue;
      const end = Date.parse(previous.expiresAt);
      const earlier = state === 'active' && end <= now ? 'rotated' : state;
      this.tokensByHash.set(previous.tokenHash, { ...token, tokenHash: previous.tokenHash, state: earlier });
      if (earlier === 'active') this.validUntil = Math.min(this.validUntil, end);
    }
  }

  byId(id: string): Principal | undefined {
    if (id === LOCAL_PRINCIPAL.id) return LOCAL_PRINCIPAL;
    return id === this.anonymous?.id ? this.anonymous : this.principalOf(this.tokensByKeyId.get(id));
  }

  byTokenHash(tokenHash: string): Principal | undefined {
    return this.principalOf(this.tokensByHash.get(tokenHash));
  }

  byToken(token: string): Principal | undefined {
    const known = this.holders.get(token);
    if (known) return known;
    const principal = this.byTokenHash(hashToken(token));
    if (principal) this.holders.set(token, principal);
    return principal;
  }

  /** Whose a token is, whether or not it counts. */
  identify(token: string): Pick<KnownToken, 'key' | 'state'> | undefined {
    return this.tokensByHash.get(hashToken(token));
  }

  private principalOf(token: KnownToken | undefined): Principal | undefined {
    if (token?.state !== 'active') return undefined;
    return (token.principal ??= this.roster.principalOfKey(token.key, token.tokenHash));
  }
}
