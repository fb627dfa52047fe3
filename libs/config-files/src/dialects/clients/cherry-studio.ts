import { nameSchema } from '@toolway/servers';
import { programName } from '../../program-name.ts';
import { someEntryHas, someTypeIs, textAt, wrapperAt } from '../shapes.ts';
import { clientDialect, entriesIn } from './client.ts';

const KEYS = ['isActive', 'baseUrl', 'registryUrl', 'disabledAutoApproveTools', 'longRunning', 'installSource'];
/** A Nano ID or a UUID. */
const GENERATED_ID = /^(?:(?=.*[A-Z])[\w-]{21}|[\da-f-]{36})$/;

function mirrorVariables(command: string): string[] {
  const program = programName(command);
  if (/^(?:npx|bunx?)$/.test(program)) return ['npm_config_registry'];
  return /^uvx?$/.test(program) ? ['UV_DEFAULT_INDEX', 'PIP_INDEX_URL'] : [];
}

export const cherryStudio = clientDialect({
  id: 'cherry-studio',
  name: 'Cherry Studio',
  recognises: (root) => someEntryHas(root, ...KEYS) || someTypeIs(root, 'inMemory'),
  habits: {
    timeoutUnit: 'seconds',
    typeOf: (spelling) => (spelling.includes('http') && !spelling.endsWith('local') ? 'streamable-http' : undefined),
  },

  /** An export has generated ids for keys, and the names that the user knows in `name`. */
  entries(root) {
    const entries = entriesIn(wrapperAt(root, 'mcpServers'));
    const taken = new Set(entries?.values());
    for (const [entry, key] of entries ?? []) {
      const name = textAt(entry, 'name');
      const replaces = GENERATED_ID.test(key) && !taken.has(name) && nameSchema.safeParse(name).success;
      if (!replaces && name !== key) continue;
      entries?.set(entry, entry.get('name').text() ?? key);
      taken.add(name);
    }
    return entries;
  },

  amend(server, entry) {
    const { connection } = server;
    if (connection.type !== 'stdio') return server;
    const variables = mirrorVariables(connection.command);
    const mirror = variables.length > 0 ? entry.get('registryUrl').text() : undefined;
    if (mirror === undefined) return server;
    const env = { ...Object.fromEntries(variables.map((name) => [name, mirror])), ...connection.env };
    return { ...server, connection: { ...connection, env } };
  },
});
