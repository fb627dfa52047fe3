import type { Principal } from '@toolway/access';
import type { Key } from './key.schema.ts';
import { LOCAL_PRINCIPAL } from './local-admin.ts';
import { ANONYMOUS, type KeyState, type Roster } from './roster.ts';
import { hashToken } from './tokens.ts';

/** The MCP principals of one roster at one time, by what a request brings. */
export class Keyring {
  readonly byId = new Map<string, Principal>([[LOCAL_PRINCIPAL.id, LOCAL_PRINCIPAL]]);
  readonly byTokenHash = new Map<string, Principal>();
  /** Keys that are known and do not count, so that their holders can be told why. */
  readonly dormant = new Map<string, { key: Key; state: KeyState | 'rotated' }>();
  /** When the first of its tokens expires. */
  readonly validUntil: number = Infinity;
  /** The valid tokens that have come, since hashing one is a twentieth of a call's cost. */
  private readonly byToken = new Map<string, Principal>();

  constructor(
    readonly roster: Roster,
    now: number,
  ) {
    const { anonymous, keys } = roster;
    if (anonymous) this.byId.set(ANONYMOUS, anonymous);
    for (const key of keys) {
      const state = roster.stateOf(key, now);
      if (state === 'active') this.byId.set(key.id, roster.principalOfKey(key));
      // The present token comes last, and wins if a file has made it another key's.
      for (const { tokenHash, expiresAt } of key.previous ? [key.previous, key] : [key]) {
        const end = expiresAt === null ? Infinity : Date.parse(expiresAt);
        if (state !== 'active' || end <= now) {
          this.dormant.set(tokenHash, { key, state: state === 'active' ? 'rotated' : state });
        } else {
          this.byTokenHash.set(tokenHash, roster.principalOfKey(key, tokenHash));
          this.validUntil = Math.min(this.validUntil, end);
        }
      }
    }
  }

  holderOf(token: string): Principal | undefined {
    const known = this.byToken.get(token);
    if (known) return known;
    const principal = this.byTokenHash.get(hashToken(token));
    if (principal) this.byToken.set(token, principal);
    return principal;
  }
}
