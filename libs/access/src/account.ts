import type { RolePermission, Role } from './permission.ts';
import type { Principal } from './principal.ts';

/** Who did something, as the audit names them. */
export interface Actor {
  /** `system` is the hub itself, `file` a config file, named by its path, and `local` the local socket. */
  readonly kind: 'system' | 'file' | 'key' | 'client' | 'user' | 'local' | 'anonymous';
  readonly name: string;
  /** The name of the API token that a user acted with. */
  readonly token?: string | undefined;
  /** The address that the request came from. */
  readonly source?: string | undefined;
}

/** A user of the REST API, by a sign-in or an API token. */
export interface Account {
  readonly userId: string;
  readonly username: string;
  /** The token's, if there is one. */
  readonly role: Role;
  readonly permissions: readonly RolePermission[];
  /** Nothing for an API token. */
  readonly signInId: string | undefined;
  readonly actor: Actor;
  /** What it sees and calls as, with the grants that it has at this moment. */
  readonly principal: Principal;
  /** Whether its credential still gives it all these permissions. */
  isCurrent(): Promise<boolean>;
}

export const can = ({ permissions }: Account, permission: RolePermission): boolean => permissions.includes(permission);
