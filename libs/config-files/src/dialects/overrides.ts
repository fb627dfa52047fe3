import { ALL_OTHERS, type Override } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';

const DENY_LISTS = ['disabledTools', 'excludeTools', 'disabled_tools'];

type Said = [key: string, override: Partial<Override> & { exact?: boolean | undefined }];

export function readEnabled(entry: Item): boolean | undefined {
  const disabled = entry.get('disabled').boolean();
  const said = [
    entry.get('enabled').boolean(),
    entry.get('isActive').boolean(),
    disabled === undefined ? undefined : !disabled,
  ];
  return said.includes(false) ? false : said.find(Boolean);
}

/** What a server's entry says of single tools, prompts and resources. A name may begin with one of `prefixes`. */
export function readOverrides(entry: Item, prefixes: string[]): Pick<ServerFields, 'tools' | 'prompts' | 'resources'> {
  const tools = entry.get('tools');
  const denied = DENY_LISTS.flatMap((key) => entry.get(key).texts() ?? []).map((key): Said => [
    key,
    { enabled: false },
  ]);
  const optional = (map: Item, before: string[]) => (map.isUnset ? undefined : merged(saidIn(map), before));
  return {
    tools: merged([...(tools.isList ? [] : saidIn(tools)), ...denied], prefixes),
    prompts: optional(entry.get('prompts'), prefixes),
    resources: optional(entry.get('resources'), []),
  };
}

function saidIn(map: Item): Said[] {
  return [...map.fields()].map(([key, item]) => [
    key,
    typeof item.ask().content === 'boolean'
      ? { enabled: item.boolean() }
      : {
          enabled: readEnabled(item),
          description: item.get('description').text(),
          readOnly: item.get('readOnly').boolean(),
          exact: item.get('exact').boolean(),
          alsoMatches: item.get('alsoMatches').text(),
        },
  ]);
}

function merged(said: Said[], prefixes: string[]): Record<string, Partial<Override>> {
  const overrides = new Map<string, Partial<Override>>();
  for (const [key, { enabled, description, readOnly, exact, alsoMatches }] of said) {
    // One separator may begin another, as "_" does "__", and a deny must hold under either reading.
    const readings = prefixes.filter((one) => key.startsWith(one) && key !== one).map((one) => key.slice(one.length));
    for (const name of readings.length > 0 && !exact ? readings : [key]) {
      const earlier = overrides.get(name);
      overrides.set(name, {
        enabled: earlier?.enabled === false ? false : (enabled ?? earlier?.enabled),
        description: description ?? earlier?.description,
        readOnly: earlier?.readOnly === false ? false : (readOnly ?? earlier?.readOnly),
        alsoMatches: name === key ? (alsoMatches ?? earlier?.alsoMatches) : key,
      });
    }
  }
  // A description alone must not bring back a tool that is off with all the others.
  const byDefault = overrides.get(ALL_OTHERS)?.enabled;
  for (const override of overrides.values()) override.enabled ??= byDefault;
  return Object.fromEntries(overrides);
}
