import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_SETTINGS, type SettingKey, type Settings } from '@toolway/settings';
import type { AppliedEntry } from '../applied-content.ts';
import { SECTIONS, type Plan } from './plan.ts';

const MAX_NAMED = 20;

type Leftover = Pick<AppliedEntry<unknown>, 'name' | 'inheritedFrom'>;

/** A sentence for each earlier file of which something is still in force. */
export function leftoverNotes(planned: Plan, settings: Settings): string[] {
  const byPath = new Map<string, string[]>();
  const add = (section: string, left: Leftover[]): void => {
    for (const path of new Set(left.flatMap(({ inheritedFrom }) => inheritedFrom ?? []))) {
      const names = left.filter(({ inheritedFrom }) => inheritedFrom === path).map(({ name }) => name);
      const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
      byPath.set(path, [...(byPath.get(path) ?? []), `${section} ${names.slice(0, MAX_NAMED).join(', ')}${more}`]);
    }
  };
  for (const section of SECTIONS) {
    const { applied, stored }: { applied: AppliedEntry<unknown>[]; stored: Map<string, object> } = planned[section];
    add(
      section,
      applied.filter(({ id }) => stored.has(id)),
    );
  }
  const inherited = Object.entries(planned.settings.inherited) as [SettingKey, string][];
  const telling = inherited.filter(([key]) => !isDeepStrictEqual(settings[key], DEFAULT_SETTINGS[key]));
  add(
    'settings',
    telling.map(([name, inheritedFrom]) => ({ name, inheritedFrom })),
  );

  return [...byPath].map(
    ([path, parts]) =>
      `Still in force from ${path}: ${parts.join('; ')}. To run this file alone, give it a --data-dir of its own. To drop one, start once with it in this file, then take it out.`,
  );
}
