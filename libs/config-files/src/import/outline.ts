import { isDeepStrictEqual } from 'node:util';
import { changedFields, MASK } from '@toolway/changes';
import type { Variables } from '@toolway/environment';
import { behind, isRemote, PARTLY, programOf, type Connection, type Server } from '@toolway/servers';
import { SECRET_SETTINGS, type SettingKey } from '@toolway/settings';
import type { AppliedEntry } from '../applied-content.ts';
import { neededBy } from '../inputs.ts';
import { directConnectionOf } from '../mcp-remote.ts';
import type { Stored } from '../plan/plan-inputs.ts';
import { SECTIONS, type Plan } from '../plan/plan.ts';
import type { ImportItem } from './import.schema.ts';
import type { Omission } from './select.ts';

/** What a plan adds, changes and leaves, entry by entry. It holds no secret. */
export function outline(
  planned: Plan,
  stored: Stored,
  omitted: readonly Omission[],
  variables: Variables,
): ImportItem[] {
  const entries = SECTIONS.flatMap((section) => {
    const before = new Map<string, object>(stored[section].map((one) => [one.id, one]));
    const after: { applied: AppliedEntry<unknown>[]; stored: Map<string, object> } = planned[section];
    return after.applied.map(({ id, name }): ImportItem => {
      const changed = before.has(id) ? changedFields(before.get(id), after.stored.get(id)) : [];
      const action = !before.has(id) ? 'add' : changed.length > 0 ? 'change' : 'same';
      const server = section === 'servers' ? planned.servers.stored.get(id) : undefined;
      return {
        kind: section.slice(0, -1),
        name,
        action,
        changed,
        needs: [],
        ...(server && launchOf(server, variables)),
      };
    });
  });
  const settings = Object.entries(planned.settings.patch).map(([name, value]): ImportItem => {
    const action = isDeepStrictEqual(stored.settings[name as SettingKey], value) ? 'same' : 'change';
    const target = SECRET_SETTINGS.has(name as SettingKey) ? MASK : JSON.stringify(value);
    return { kind: 'setting', name, action, target, changed: [], needs: [] };
  });
  return [
    ...entries,
    ...settings,
    ...omitted.map((one): ImportItem => ({ ...one, action: 'skip', changed: [], needs: [] })),
  ];
}

function contentOf(connection: Connection): string | undefined {
  if (connection.type === 'library')
    return `(prompts: ${connection.prompts.length}, resources: ${connection.resources.length})`;
  return isRemote(connection) && connection.openapi?.schema !== undefined ? '(inline description)' : undefined;
}

function launchOf(server: Server, variables: Variables): Pick<ImportItem, 'target' | 'needs' | 'direct'> {
  const { connection } = behind(PARTLY, server);
  const program = programOf(connection);
  const addresses = isRemote(connection) ? [connection.url || undefined, connection.openapi?.url] : [];
  const parts = [program?.command, ...(program?.args ?? []), ...addresses, contentOf(connection)];
  const direct = directConnectionOf(server.connection);
  return {
    target: parts.filter((part) => part !== undefined).join(' '),
    needs: neededBy(server, variables),
    direct: direct?.url && PARTLY.url(direct.url),
  };
}
