import { hashToken, passwordHashSchema } from '@toolway/auth';
import { descriptionSchema, labelSchema, nameSchema } from '@toolway/servers';
import { modeSchema } from '@toolway/settings';
import { z } from 'zod';
import type { DeclaredGroup, DeclaredKey, DeclaredServer, DeclaredUser, Section } from '../declarations.ts';
import type { Item } from '../item.ts';
import type { Dialect, Reading } from './dialect.ts';
import { expandedText } from './expanded-text.ts';
import { readLimits } from './limits.ts';
import { attempt, readSection } from './read-section.ts';
import { readServerEntry } from './server-entry.ts';
import { readSystemConfig } from './system-config.ts';

const SECTIONS = ['mcpServers', 'groups', 'users', 'bearerKeys', 'systemConfig'];

const oneOf = <const T extends string>(...values: T[]) => z.enum(values, `must be one of ${values.join(', ')}`);
const visibilitySchema = oneOf('private', 'public', 'group');
const keyKindSchema = oneOf('system', 'user');
const accessTypeSchema = oneOf('all', 'groups', 'servers', 'custom');

/** MCPHub's `mcp_settings.json`, which with more keys is also our own format. */
export const mcpSettings: Dialect<'toolway'> = {
  id: 'toolway',
  name: 'Toolway',
  recognises: (root) => SECTIONS.some((key) => root.peek(key)),

  read(root, reading) {
    root.get('$schema');
    const systemConfig = root.get('systemConfig');
    const settings = readSystemConfig(systemConfig, reading);
    const routing = systemConfig.peek('routing');
    if (routing?.peek('skipAuth')?.dismiss().value === true) {
      reading.findings.note(
        routing.get('skipAuth'),
        'skipAuth is not obeyed: managing the hub always needs a sign-in.',
      );
    }
    // An override written under a usual separator must still hold after the separator is changed.
    const separators = [settings.values.get('nameSeparator'), '-', '__'].filter((one) => typeof one === 'string');
    const legacyKey = root.get('bearerKeys').isUnset ? routing?.peek('bearerAuthKey') : undefined;

    return {
      servers: readServers(root.get('mcpServers'), separators, reading),
      groups: readGroups(root.get('groups'), reading),
      users: readUsers(root.get('users'), reading),
      keys: legacyKey
        ? readLegacyKey(legacyKey, settings.values.get('routing.enableBearerAuth') !== false, reading)
        : readKeys(root.get('bearerKeys'), reading),
      settings,
      databaseUrl: readDatabaseUrl(systemConfig.peek('smartRouting'), reading),
    };
  },
};

/** Text that must pass a schema. */
function textAs(schema: z.ZodType<string>, item: Item): string | undefined {
  return item.isUnset ? undefined : item.check(schema, item.text());
}

function readServers(section: Item, separators: string[], { findings }: Reading): Section<DeclaredServer> {
  return readSection(section, findings, {
    noun: 'server',
    itemsOf: () => section.fields().values(),
    identify: (item) => String(item.key),
    read(item) {
      const fields = readServerEntry(item, separators);
      const everyone = item.get('visibility').parse(visibilitySchema) === 'public';
      const audience = { everyone, owner: item.get('owner').text() };
      return { key: fields.name, name: fields.name, value: { ...fields, audience } };
    },
  });
}

function readGroups(section: Item, { findings }: Reading): Section<DeclaredGroup> {
  const mapKeyOf = (item: Item): string | undefined => (typeof item.key === 'string' ? item.key : undefined);
  return readSection(section, findings, {
    noun: 'group',
    itemsOf: () => (section.isMap ? section.fields().values() : section.list()),
    identify: (item) => item.peek('id')?.text() ?? mapKeyOf(item) ?? item.peek('name')?.text(),
    read(item) {
      const mapKey = mapKeyOf(item) && item.check(nameSchema, item.key);
      const name = textAs(nameSchema, item.get('name')) ?? mapKey;
      if (!name) throw item.get('name').fault('is missing');
      const id = textAs(nameSchema, item.get('id')) ?? (mapKey && mapKey !== name ? mapKey : undefined);
      const value = {
        id,
        name,
        description: textAs(descriptionSchema, item.get('description')),
        mode: item.get('mode').parse(modeSchema),
        members: readMembers(item.get('servers')),
      };
      // No id starts with "$".
      return { key: id ?? `$${name}`, name, value };
    },
  });
}

const readSelector = (item: Item): string[] | undefined => (item.content === 'all' ? undefined : item.texts());

function readMembers(list: Item): DeclaredGroup['members'] {
  const members = new Map<string, DeclaredGroup['members'][number]>();
  for (const item of list.list()) {
    const member = item.isMap
      ? {
          server: item.get('name').requiredText(),
          alias: textAs(labelSchema, item.get('alias')),
          tools: readSelector(item.get('tools')),
          prompts: readSelector(item.get('prompts')),
          resources: readSelector(item.get('resources')),
          tags: item.get('tags').isUnset ? undefined : item.get('tags').textsByName(),
          pinnedTools: item.get('pinnedTools').texts(),
        }
      : { server: item.requiredText() };
    const first = members.get(member.server);
    if (first && JSON.stringify(first) !== JSON.stringify(member)) throw item.fault('lists a server a second time');
    members.set(member.server, member);
  }
  return [...members.values()];
}

function readUsers(section: Item, { findings }: Reading): Section<DeclaredUser> {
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
        role: isAdmin === undefined ? undefined : isAdmin ? 'admin' : 'member',
        enabled: item.get('enabled').boolean(),
        limits: readLimits(item),
      };
      if (!password.isUnset && !value.passwordHash) {
        findings.note(password, `The password of "${username}" is not a bcrypt hash, so nobody can sign in with it.`);
      }
      return { key: username, name: username, value };
    },
  });
}

function readKeys(section: Item, { findings, variables }: Reading): Section<DeclaredKey> {
  const hashOf = (item: Item): string => {
    const token = expandedText(item.get('token'), variables);
    if (token === undefined) throw item.get('token').fault('is missing');
    return hashToken(token);
  };
  const nameOf = (item: Item): string => textAs(labelSchema, item.get('name', 'id')) ?? 'unnamed';
  return readSection<DeclaredKey>(section, findings, {
    noun: 'key',
    itemsOf: () => section.list(),
    identify: (item) =>
      attempt(
        () => hashOf(item),
        () => nameOf(item),
      ),
    read(item) {
      item.get('id');
      const [name, tokenHash] = [nameOf(item), hashOf(item)];
      const isPersonal = item.get('kind').parse(keyKindSchema) === 'user';
      const reach = readReach(item, isPersonal);
      const owner = isPersonal ? item.get('owner').requiredText() : undefined;
      const enabled = item.get('enabled').boolean();
      return { key: tokenHash, name, value: { name, tokenHash, enabled, owner, reach, limits: readLimits(item) } };
    },
  });
}

function readReach(key: Item, isPersonal: boolean): DeclaredKey['reach'] {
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

function readLegacyKey(item: Item, enabled: boolean, { findings, variables }: Reading): Section<DeclaredKey> {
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

function readDatabaseUrl(smartRouting: Item | undefined, { findings, variables }: Reading): string | undefined {
  if (!smartRouting?.isMap) return '';
  return attempt(
    () => expandedText(smartRouting.ask().get('dbUrl'), variables) ?? '',
    (fault) => {
      findings.problem(fault.place, `${fault.message}. It is skipped.`);
      return undefined;
    },
  );
}
