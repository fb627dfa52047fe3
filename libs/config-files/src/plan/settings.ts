import { isDeepStrictEqual } from 'node:util';
import type { Grant } from '@toolway/access';
import { DEFAULT_SETTINGS, type SettingKey, type Settings } from '@toolway/settings';
import type { AppliedContent } from '../applied-content.ts';
import type { Inputs } from './plan-inputs.ts';
import { grantOf, type Ids } from './references.ts';

export interface SettingsOutcome {
  patch: Partial<Settings>;
  applied: Partial<Settings>;
  inherited: AppliedContent['inheritedSettings'];
}

export function planSettings({ declared, previous, findings }: Inputs, ids: Ids): SettingsOutcome {
  const { values, held, places } = declared.settings;
  const base = new Map(Object.entries(previous.settings) as [SettingKey, unknown][]);
  const next = new Map([...[...base].filter(([key]) => held.has(key)), ...values]);

  const name = 'routing.anonymousGrant';
  const [grant, place] = [values.get(name) as Grant | undefined, places?.get(name)];
  if (grant && place) {
    const reach = { all: grant.all, groups: grant.groupIds, servers: grant.serverIds };
    next.set(name, grantOf(reach, ids, { name, place }, findings));
  }
  // A later release may have applied settings that this one does not know.
  const keys = Object.keys(DEFAULT_SETTINGS) as SettingKey[];
  const changed = keys.filter((key) => !isDeepStrictEqual(base.get(key), next.get(key)));
  const inherited = Object.entries(previous.inheritedSettings).filter(([key]) => !next.has(key as SettingKey));
  return {
    patch: Object.fromEntries(changed.map((key) => [key, next.get(key)])),
    applied: Object.fromEntries(next),
    inherited: Object.fromEntries(inherited),
  };
}
