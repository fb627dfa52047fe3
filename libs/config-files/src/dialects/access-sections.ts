import { ROLES, timeSchema } from '@toolway/access';
import { hashToken, identitySchema, keySchema, passwordHashSchema, teamSchema, type Identity } from '@toolway/auth';
import { descriptionSchema, labelSchema } from '@toolway/servers';
import type { DeclaredKey, DeclaredTeam, DeclaredUser, Reach, Section } from '../declarations.ts';
import type { Item } from '../item.ts';
import type { Reading } from './dialect.ts';
import { expandedText } from './expanded-text.ts';
import { readLimits } from './limits.ts';
import { attempt, readSection } from './read-section.ts';
import { oneOf, textAs } from './text-as.ts';

const roleSchema = oneOf(...ROLES);
export const keyKindSchema = oneOf('system', 'user');
export const accessTypeSchema = oneOf('all', 'groups', 'servers', 'custom');

export function readReach(grant: Item): Reach {
  const listed = (field: string): string[] => grant.get(field).texts() ?? [];
  return { all: grant.get('all').boolean() ?? false, groups: listed('groups'), servers: listed('servers') };
}

const readGrant = (holder: Item): Reach | undefined =>
  holder.get('grant').isUnset ? undefined : readReach(holder.get('grant'));

function readIdentity(user: Item): Identity | undefined {
  user
    .get('ssoUserId')
    .remark(
      'is not acted on, as only MCPHub knows that id. Give the user an "identity", or have them link it in the console.',
    );
  const identity = user.get('identity');
  if (identity.isUnset) return undefined;
  const [issuer, subject] = ['issuer', 'subject'].map((key) => identity.get(key).requiredText());
  return identity.check(identitySchema, { issuer, subject });
}

export function readUsers(section: Item, { findings }: Reading): Section<DeclaredUser> {
  return readSection<DeclaredUser>(section, findings, {
    noun: 'user',
    itemsOf: () => section.list(),
    identify: (item) => item.peek('username')?.text(),
    read(item) {
      const username = item.get('username').check(labelSchema, item.get('username').requiredText());
      const isAdmin = item.get('isAdmin').boolean();
      const password = item.get('password');
      const value: DeclaredUser = {
        username,
        email: textAs(labelSchema, item.get('email')),
        passwordHash: passwordHashSchema.safeParse(password.text()).data,
        identity: readIdentity(item),
        role: item.get('role').parse(roleSchema) ?? (isAdmin === undefined ? undefined : isAdmin ? 'admin' : 'member'),
        reach: readGrant(item),
        enabled: item.get('enabled').boolean(),
        limits: readLimits(item),
      };
      if (!password.isUnset && !value.passwordHash) {
        findings.note(password, `The password of "${username}" is not a bcrypt hash, so it is not used.`);
      }
      return { key: username, name: username, value };
    },
  });
}

export function readTeams(section: Item, { findings }: Reading): Section<DeclaredTeam> {
  return readSection<DeclaredTeam>(section, findings, {
    noun: 'team',
    itemsOf: () => section.list(),
    identify: (item) => item.peek('name')?.text(),
    read(item) {
      const name = item.get('name').check(labelSchema, item.get('name').requiredText());
      const description = textAs(descriptionSchema, item.get('description'));
      const members = [...new Set(item.get('members').texts())];
      const groups = item.get('providerGroups');
      const providerGroups = groups.isUnset ? undefined : groups.check(teamSchema.shape.providerGroups, groups.texts());
      return { key: name, name, value: { name, description, members, providerGroups, reach: readGrant(item) } };
    },
  });
}

export function readKeys(section: Item, { findings, variables }: Reading): Section<DeclaredKey> {
  const hashOf = (item: Item): string => {
    const token = expandedText(item.get('token'), variables);
    const hash = token === undefined ? textAs(keySchema.shape.tokenHash, item.get('tokenHash')) : hashToken(token);
    if (hash === undefined) throw item.get('token').fault('is missing');
    return hash;
  };
  const nameOf = (item: Item): string => textAs(labelSchema, item.get('name', 'id')) ?? 'unnamed';
  const withheld = new Set<string>();
  const hasToken = (item: Item): boolean => {
    if (item.peek('tokenWithheld')?.dismiss().value !== true || item.peek('token')) return true;
    const name = String(item.dismiss().peek('name')?.value);
    findings.note(item, `The key "${name}" was exported without its token, so it is neither added nor changed.`, {
      kind: 'key',
      name,
    });
    withheld.add(name);
    return false;
  };
  const { entries, held } = readSection<DeclaredKey>(section, findings, {
    noun: 'key',
    itemsOf: () => section.list().filter(hasToken),
    identify: (item) =>
      attempt(
        () => hashOf(item),
        () => nameOf(item),
      ),
    read(item) {
      item.get('id');
      const [name, tokenHash] = [nameOf(item), hashOf(item)];
      const isPersonal = item.get('kind').parse(keyKindSchema) === 'user';
      const reach = readGrant(item) ?? reachOfAccessType(item, isPersonal);
      const owner = isPersonal ? item.get('owner').requiredText() : undefined;
      const value = {
        name,
        tokenHash,
        tokenPrefix: textAs(labelSchema, item.get('tokenPrefix')),
        previous: item.get('previous').parse(keySchema.shape.previous),
        enabled: item.get('enabled').boolean(),
        expiresAt: item.get('expiresAt').parse(timeSchema),
        owner,
        reach,
        limits: readLimits(item),
      };
      return { key: tokenHash, name, value };
    },
  });
  return { entries, held: held === 'all' ? held : new Set([...held, ...withheld]) };
}

function reachOfAccessType(key: Item, isPersonal: boolean): Reach {
  const accessType = key.get('accessType');
  // A user's key reaches what the user does, whatever its access type.
  const type = isPersonal ? 'all' : accessType.check(accessTypeSchema, accessType.value);
  const listed = (field: string, under: string): string[] =>
    type === under || type === 'custom' ? (key.get(field).texts() ?? []) : [];
  return {
    all: type === 'all',
    groups: listed('allowedGroups', 'groups'),
    servers: listed('allowedServers', 'servers'),
  };
}

export function readLegacyKey(item: Item, enabled: boolean, { findings, variables }: Reading): Section<DeclaredKey> {
  const name = 'default';
  return readSection<DeclaredKey>(item, findings, {
    noun: 'key',
    itemsOf: () => (item.isUnset ? [] : [item]),
    identify: () => name,
    read() {
      const token = expandedText(item, variables);
      if (token === undefined) throw item.fault('is empty');
      const tokenHash = hashToken(token);
      const reach = { all: true, groups: [], servers: [] };
      return { key: tokenHash, name, value: { name, tokenHash, enabled, owner: undefined, reach } };
    },
  });
}
