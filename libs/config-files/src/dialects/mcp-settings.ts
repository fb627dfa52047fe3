import { descriptionSchema, labelSchema, nameSchema } from '@toolway/servers';
import { modeSchema, SECRET_SETTINGS } from '@toolway/settings';
import type { DeclaredGroup, DeclaredServer, Section } from '../declarations.ts';
import type { Item } from '../item.ts';
import { readKeys, readLegacyKey, readTeams, readUsers } from './access-sections.ts';
import type { Dialect, Reading } from './dialect.ts';
import { expandedText } from './expanded-text.ts';
import { attempt, readSection } from './read-section.ts';
import { readServerEntry } from './server-entry.ts';
import { readSystemConfig } from './system-config.ts';
import { oneOf, textAs } from './text-as.ts';

const SECTIONS = ['mcpServers', 'groups', 'users', 'teams', 'bearerKeys', 'systemConfig', 'exportedBy'];

export const visibilitySchema = oneOf('private', 'public', 'group');

/** An override written under a usual separator must still hold after the separator is changed. */
export const separatorsOf = (stated: unknown): string[] => [stated, '-', '__'].filter((one) => typeof one === 'string');

/** MCPHub's `mcp_settings.json`, which with more keys is also our own format. */
export const mcpSettings: Dialect<'toolway'> = {
  id: 'toolway',
  name: 'Toolway',
  recognises: (root) => SECTIONS.some((key) => root.peek(key)),

  read(root, reading) {
    root.get('$schema');
    const systemConfig = root.get('systemConfig');
    const settings = readSystemConfig(systemConfig, reading);
    const isExport = !root.get('exportedBy').isUnset;
    if (isExport) for (const key of SECRET_SETTINGS) settings.held.add(key);
    const routing = systemConfig.peek('routing');
    if (routing?.peek('skipAuth')?.dismiss().value === true) {
      reading.findings.note(
        routing.get('skipAuth'),
        'skipAuth is not obeyed: managing the hub always needs a sign-in.',
      );
    }
    root
      .get('oauthClients')
      .remark('is never imported. Clients register anew by themselves, or add them with `toolway oauth-clients add`.');
    root.get('oauthTokens').remark('is never imported. Connect each client again, which asks its user to sign in.');
    const separators = separatorsOf(settings.values.get('nameSeparator'));
    const legacyKey = root.get('bearerKeys').isUnset ? routing?.peek('bearerAuthKey') : undefined;

    return {
      servers: readServers(root.get('mcpServers'), separators, reading),
      groups: readGroups(root.get('groups'), reading),
      users: readUsers(root.get('users'), reading),
      teams: readTeams(root.get('teams'), reading),
      keys: legacyKey
        ? readLegacyKey(legacyKey, settings.values.get('routing.enableBearerAuth') !== false, reading)
        : readKeys(root.get('bearerKeys'), reading),
      settings,
      databaseUrl: readDatabaseUrl(systemConfig.peek('smartRouting'), reading),
      address: {},
      isExport,
    };
  },
};

export const readAudience = (entry: Item): DeclaredServer['audience'] => ({
  everyone: entry.get('visibility').parse(visibilitySchema) === 'public',
  owner: entry.get('owner').text(),
});

function readServers(section: Item, separators: string[], { findings }: Reading): Section<DeclaredServer> {
  return readSection(section, findings, {
    noun: 'server',
    itemsOf: () => section.fields().values(),
    identify: (item) => String(item.key),
    read(item) {
      const fields = readServerEntry(item, separators);
      return { key: fields.name, name: fields.name, value: { ...fields, audience: readAudience(item) } };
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
