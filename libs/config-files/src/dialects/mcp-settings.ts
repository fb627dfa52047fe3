import { SECRET_SETTINGS } from '@toolway/settings';
import type { DeclaredServer, Section } from '../declarations.ts';
import type { Item } from '../item.ts';
import { readKeys, readLegacyKey, readTeams, readUsers } from './access-sections.ts';
import type { Dialect, Reading } from './dialect.ts';
import { expandedText } from './expanded-text.ts';
import { readGroups } from './groups.ts';
import { withOwnLibrary } from './library.ts';
import { attempt, readSection } from './read-section.ts';
import { readServerEntry } from './server-entry.ts';
import { hasOwnLibrary } from './shapes.ts';
import { readSystemConfig } from './system-config.ts';
import { oneOf } from './text-as.ts';

const SECTIONS = ['mcpServers', 'groups', 'users', 'teams', 'bearerKeys', 'systemConfig', 'exportedBy'];

export const visibilitySchema = oneOf('private', 'public', 'group');

/** An override written under a usual separator must still hold after the separator is changed. */
export const separatorsOf = (stated: unknown): string[] => [stated, '-', '__'].filter((one) => typeof one === 'string');

/** MCPHub's `mcp_settings.json`, which with more keys is also our own format. */
export const mcpSettings: Dialect<'toolway'> = {
  id: 'toolway',
  name: 'Toolway',
  recognises: (root) => SECTIONS.some((key) => root.peek(key)) || hasOwnLibrary(root),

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
      servers: withOwnLibrary(readServers(root.get('mcpServers'), separators, reading), root, reading.findings),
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
