import { hash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Role } from '@toolway/access';
import {
  admits,
  canAdminister,
  identitySchema,
  keyOfIdentity,
  TeamsService,
  UsersService,
  type Identity,
  type User,
} from '@toolway/auth';
import { ChangesService, type Change } from '@toolway/changes';
import { labelSchema } from '@toolway/servers';
import { SettingsService, type Settings } from '@toolway/settings';
import { claimAt, groupsAt, textAt, type Claims } from '../claims.ts';

const MAPPED_ROLES = ['admin', 'operator', 'auditor'] as const;
const MAX_NAME_LENGTH = 100;

/** The provider has said who this is, and the hub does not let them in. */
export class Unwelcome extends Error {
  constructor(
    message: string,
    readonly identity?: Identity,
  ) {
    super(message);
  }
}

const labelAt = (claims: Claims, name: string): string | undefined => labelSchema.safeParse(textAt(claims, name)).data;

/** Nothing while no group is mapped to a role, since admins then set roles in the hub. */
function roleOf(groups: ReadonlySet<string>, settings: Settings): Role | undefined {
  if (MAPPED_ROLES.every((role) => settings[`sso.${role}Groups`].length === 0)) return undefined;
  return MAPPED_ROLES.find((role) => settings[`sso.${role}Groups`].some((group) => groups.has(group))) ?? 'member';
}

/** A name that is taken is another person's, whatever their e-mail address. */
function freeName(wanted: string, identity: Identity, users: readonly User[]): string {
  if (!users.some(({ username }) => username === wanted)) return wanted;
  return `${wanted.slice(0, MAX_NAME_LENGTH)}-${hash('sha256', keyOfIdentity(identity)).slice(0, 6)}`;
}

function checkLink(user: User, role: Role | undefined, users: readonly User[], identity: Identity): void {
  if (user.identity) throw new Unwelcome('the user has another identity, which an admin can remove', identity);
  const isLastAdmin = canAdminister(user) && !users.some((other) => other !== user && canAdminister(other));
  if (isLastAdmin && (role ?? 'admin') !== 'admin') {
    throw new Unwelcome(
      'that identity is in none of the groups of the setting sso.adminGroups, and no other admin would be left',
      identity,
    );
  }
}

/** Finds or makes the user whom the provider has vouched for, and gives them the role and teams that it says. */
@Injectable()
export class Provisioning {
  constructor(
    private readonly changes: ChangesService,
    private readonly users: UsersService,
    private readonly teams: TeamsService,
    private readonly settings: SettingsService,
  ) {}

  /** `linkedId` is that of a signed-in user who asks to have this identity. */
  async userFor(claims: Claims & { iss: string }, source: string | undefined, linkedId?: string): Promise<User> {
    const settings = this.settings.current;
    const { 'sso.subjectClaim': subjectClaim, 'sso.groupsClaim': groupsClaim, 'sso.allowedGroups': allowed } = settings;
    const identity = identitySchema.safeParse({ issuer: claims.iss, subject: textAt(claims, subjectClaim) }).data;
    if (!identity) throw new Unwelcome(`the ID token has no usable claim "${subjectClaim}" (setting sso.subjectClaim)`);
    // To read that as no group at all would take the user's role and teams.
    if (claimAt(claims, `_claim_names.${groupsClaim}`) !== undefined) {
      throw new Unwelcome(
        'the user has too many groups for a token. Have the provider send only those assigned to the hub',
        identity,
      );
    }
    const groups = new Set(groupsAt(claims, groupsClaim));
    const role = roleOf(groups, settings);
    const isAllowed =
      allowed.length === 0 || allowed.some((group) => groups.has(group)) || (role ?? 'member') !== 'member';

    const user = await this.changes.write({ kind: 'system', name: 'single sign-on', source }, async (change) => {
      const users = await this.users.list(change.manager);
      const known = users.find((one) => one.identity && keyOfIdentity(one.identity) === keyOfIdentity(identity));
      if (!isAllowed && !known) return undefined;
      if (linkedId !== undefined && known && known.id !== linkedId)
        throw new Unwelcome("that identity is another user's", identity);
      const found = known ?? users.find(({ id }) => id === linkedId);
      if (found && !known) checkLink(found, role, users, identity);
      if (found && !found.enabled) throw new Unwelcome('the user is disabled', identity);
      const { id, ...fields } = found ?? this.newcomer(claims, identity, users);
      const email = labelAt(claims, 'email') ?? found?.email;
      await this.users.save(change, [{ ...fields, id, identity, email, role: role ?? found?.role }]);
      await this.placeInTeams(change, id, groups);
      return (await this.users.list(change.manager)).find((one) => one.id === id);
    });
    // Only now, so that someone who has left the groups has lost their role and teams too.
    if (!user || !isAllowed)
      throw new Unwelcome('the user is in none of the groups of the setting sso.allowedGroups', identity);
    return user;
  }

  private newcomer(claims: Claims, identity: Identity, users: readonly User[]): Pick<User, 'id' | 'username'> {
    const { 'sso.createUsers': mayCreate, 'sso.usernameClaim': usernameClaim } = this.settings.current;
    if (!mayCreate) {
      throw new Unwelcome(
        `no user has the subject "${identity.subject}". An admin can add one, or turn on the setting sso.createUsers`,
        identity,
      );
    }
    const wanted =
      labelAt(claims, usernameClaim) ?? labelAt(claims, 'email') ?? identity.subject.slice(0, MAX_NAME_LENGTH);
    return { id: randomUUID(), username: freeName(wanted, identity, users) };
  }

  private async placeInTeams(change: Change, userId: string, groups: ReadonlySet<string>): Promise<void> {
    const changed = (await this.teams.list(change.manager)).flatMap((team) => {
      const wasMember = team.memberIds.includes(userId);
      if ((admits(team, groups) ?? wasMember) === wasMember) return [];
      return {
        ...team,
        memberIds: wasMember ? team.memberIds.filter((id) => id !== userId) : [...team.memberIds, userId],
      };
    });
    await this.teams.save(change, changed);
  }
}
