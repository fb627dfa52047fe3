import { GRANT_ALL, permissionsOf, principalOf, unionOf, type Grant, type Principal } from '@toolway/access';
import type { ApiToken } from './api-token.schema.ts';
import type { Key } from './key.schema.ts';
import type { Team } from './team.schema.ts';
import { keyOfIdentity, type Identity, type User } from './user.schema.ts';

const ANONYMOUS = 'anonymous';

export const KEY_STATES = ['active', 'disabled', 'expired', 'owner-disabled'] as const;
export type KeyState = (typeof KEY_STATES)[number];

export const mayCall = ({ role }: User): boolean => permissionsOf(role).includes('use');

const hasLimits = ({ limits }: Key | User): boolean => Object.keys(limits).length > 0;

/** Everyone who has access, at one revision, and the principals that they call as. */
export class Roster {
  private readonly usersById: ReadonlyMap<string, User>;
  private usersByIdentity: ReadonlyMap<string, User> | undefined;
  private readonly teamsByUser = new Map<string, Team[]>();
  private readonly grants = new Map<User, Grant>();

  constructor(
    readonly users: readonly User[] = [],
    readonly teams: readonly Team[] = [],
    readonly keys: readonly Key[] = [],
    readonly apiTokens: readonly ApiToken[] = [],
    /** Nothing while every client needs a key. */
    private readonly anonymousGrant?: Grant,
  ) {
    this.usersById = new Map(users.map((user) => [user.id, user]));
    for (const team of teams) for (const id of team.memberIds) this.teamsByUser.set(id, [...this.teamsOf(id), team]);
  }

  get anonymous(): Principal | undefined {
    const grant = this.anonymousGrant;
    return (
      grant && principalOf({ kind: 'anonymous', id: ANONYMOUS, name: ANONYMOUS, user: undefined, grants: [grant] })
    );
  }

  user(id: string | null): User | undefined {
    return id === null ? undefined : this.usersById.get(id);
  }

  userWith(wanted: Identity): User | undefined {
    this.usersByIdentity ??= new Map(
      this.users.flatMap((user) => (user.identity ? [[keyOfIdentity(user.identity), user]] : [])),
    );
    return this.usersByIdentity.get(keyOfIdentity(wanted));
  }

  teamsOf(userId: string): readonly Team[] {
    return this.teamsByUser.get(userId) ?? [];
  }

  /** A user's own grant with their teams'. */
  grantOf(user: User): Grant {
    const grant = this.grants.get(user) ?? unionOf([user, ...this.teamsOf(user.id)].map((holder) => holder.grant));
    this.grants.set(user, grant);
    return grant;
  }

  stateOf({ enabled, expiresAt, ownerId }: Key, now = Date.now()): KeyState {
    if (!enabled) return 'disabled';
    if (expiresAt !== null && Date.parse(expiresAt) <= now) return 'expired';
    return ownerId === null || this.user(ownerId)?.enabled ? 'active' : 'owner-disabled';
  }

  /** Whatever its state. */
  principalOfKey(key: Key, tokenHash = key.tokenHash): Principal {
    const owner = this.user(key.ownerId);
    const { user, grants = [GRANT_ALL], limited = [] } = owner ? this.principalOfUser(owner) : {};
    const own = hasLimits(key) ? [{ kind: 'key', id: key.id, name: key.name, limits: key.limits } as const] : [];
    return principalOf({
      kind: 'key',
      id: key.id,
      name: key.name,
      proof: tokenHash,
      user,
      grants: [key.grant, ...grants],
      limited: [...own, ...limited],
    });
  }

  /** An admin who comes with the API token of a lesser role reaches only what is granted to them. */
  principalOfUser(user: User, isAdmin = user.role === 'admin'): Principal {
    const { id, username, limits } = user;
    return principalOf({
      kind: 'user',
      id,
      name: username,
      user: { id, username, isAdmin },
      grants: [isAdmin ? GRANT_ALL : mayCall(user) ? this.grantOf(user) : unionOf([])],
      limited: hasLimits(user) ? [{ kind: 'user', id, name: username, limits }] : [],
    });
  }
}
