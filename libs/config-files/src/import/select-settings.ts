import { isDeepStrictEqual } from 'node:util';
import type { Grant } from '@toolway/access';
import { DEFAULT_SETTINGS, type SettingKey, type Settings } from '@toolway/settings';
import type { Declarations } from '../declarations.ts';
import { WAYS_IN } from '../dialects/identity/identity-settings.ts';
import type { Stored } from '../plan/plan-inputs.ts';
import { EXISTS, type Omission } from './select.ts';

const IF_MEANT = 'If that is meant, change the setting itself.';

/** The settings of a text that are to be imported, and those that are left out for a reason. */
export function selectSettings({ settings, isExport }: Declarations, stored: Stored, keepExisting: boolean) {
  const differs = (key: SettingKey, value: unknown): boolean => !isDeepStrictEqual(value, stored.settings[key]);
  const defaults = Object.entries(DEFAULT_SETTINGS) as [SettingKey, unknown][];
  const unstated = isExport ? defaults.filter(([key, value]) => !settings.held.has(key) && differs(key, value)) : [];

  const values = new Map([...unstated, ...settings.values]);
  // Only an export may bring its registry, and only to a new hub, which has no token to send there.
  const mayMoveRegistry =
    isExport &&
    stored.servers.length === 0 &&
    stored.settings['registry.token'] === '' &&
    !(keepExisting && differs('registry.url', DEFAULT_SETTINGS['registry.url']));
  const isSameRegistry =
    mayMoveRegistry ||
    !differs('registry.url', settings.values.get('registry.url') ?? DEFAULT_SETTINGS['registry.url']);

  // A text speaks for its own servers. Those that the hub has keep their clients, and gain none.
  const objectionTo = (key: SettingKey, value: unknown): string | undefined => {
    if (keepExisting && differs(key, DEFAULT_SETTINGS[key])) return EXISTS;
    if (key === 'registry.url' && !mayMoveRegistry)
      return `It would change where servers are installed from. ${IF_MEANT}`;
    if (key === 'registry.token' && !isSameRegistry) return `It is for another registry than the hub's. ${IF_MEANT}`;
    if (stored.servers.length === 0) return undefined;
    if (settings.implied?.has(key)) return `It would change the hub for the clients that it has. ${IF_MEANT}`;
    if (mayAdmitMore(key, value, stored.settings)) return `It could let more people or clients sign in. ${IF_MEANT}`;
    if (key === 'oauth.privateNetworks' && (value as string[]).some((one) => !stored.settings[key].includes(one))) {
      return `It would let clients and servers send the hub to more private addresses. ${IF_MEANT}`;
    }
    return mayWiden(key, value, stored) ? `It could open the hub's servers to more clients. ${IF_MEANT}` : undefined;
  };

  const omitted = [...values].flatMap(([key, value]): Omission[] => {
    const reason = differs(key, value) ? objectionTo(key, value) : undefined;
    return reason ? [{ kind: 'setting', name: key, reason }] : [];
  });
  for (const { name } of omitted) values.delete(name as SettingKey);
  return { settings: { ...settings, values }, omitted };
}

/** The settings of a way in that is off do nothing. Of one that is on, nearly each says who gets in, or as whom. */
function mayAdmitMore(key: SettingKey, value: unknown, settings: Settings): boolean {
  if (key === 'signIn.passwords') return value === true;
  const way = WAYS_IN.find((one) => key.startsWith(`${one}.`));
  if (!way || key === 'sso.name' || key === 'sso.prompt') return false;
  if (key !== `${way}.enabled` && !settings[`${way}.enabled`]) return false;
  return typeof value === 'number' ? value > Number(settings[key]) : value !== false;
}

function mayWiden(key: SettingKey, value: unknown, { settings, groups, servers }: Stored): boolean {
  if (key === 'routing.enableBearerAuth') return value === false;
  if (key === 'routing.allowedNetworks') return settings[key].length > 0;
  if (key !== 'routing.anonymousGrant' || settings['routing.enableBearerAuth'] || settings[key].all) return false;
  const [stated, now] = [value as Grant, settings[key]];
  const isWithin = (refs: string[], ids: string[], all: { id: string; name: string }[]): boolean => {
    const granted = new Set(all.flatMap(({ id, name }) => (ids.includes(id) ? [id, name] : [])));
    return refs.every((ref) => granted.has(ref));
  };
  return (
    stated.all ||
    !isWithin(stated.groupIds, now.groupIds, groups) ||
    !isWithin(stated.serverIds, now.serverIds, servers)
  );
}
