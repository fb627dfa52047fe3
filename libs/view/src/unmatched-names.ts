import { KINDS, NAMED_KINDS, type NamedKind } from '@toolway/catalog';
import type { Group, Member } from '@toolway/groups';
import { ALL_OTHERS, isPattern, matcherOf, type Server } from '@toolway/servers';
import { Entry } from './entry.ts';
import { nearEntries } from './near-names.ts';
import type { Snapshot } from './snapshot.ts';

const MAX_REPORTED = 20;
const MAX_QUOTED_LENGTH = 200;

type Mention = [name: string, purpose: string];

const quoted = (name: string): string => JSON.stringify(name.slice(0, MAX_QUOTED_LENGTH));

/**
 * A sentence for each name in the configuration that fits no tool or prompt of a server. Resources are not checked,
 * since a server need not list them.
 */
export function unmatchedNames(snapshot: Snapshot, server: Server): string[] {
  const offer = snapshot.catalog.offers.get(server.id);
  if (!offer || server.perUser) return [];
  return NAMED_KINDS.flatMap((kind) => {
    const listing = offer.lists[kind];
    const isKnown = listing
      ? listing.items.length > 0 || listing.problems.length === 0
      : !offer.capabilities[KINDS[kind].capability];
    return isKnown ? unmatchedOf(snapshot, server, kind) : [];
  });
}

/** The same, for the names in one of its groups alone. */
export function unmatchedInGroup(snapshot: Snapshot, group: Group): string[] {
  const alone = { ...snapshot, groups: new Map([[group.id, group]]) };
  const ofMembers = group.members
    .flatMap(({ serverId }) => snapshot.servers.get(serverId) ?? [])
    .flatMap((server) =>
      unmatchedNames(alone, { ...server, tools: {}, prompts: {}, pinnedTools: [] }).map(
        (text) => `${server.name}: ${text}`,
      ),
    );
  return [...ofMembers, ...unmatchedInRules(snapshot, group)];
}

/** A rule speaks of many servers, so one of them is enough for a name. */
function unmatchedInRules({ groups, catalog }: Snapshot, group: Group): string[] {
  const members: Member[] = groups.get(group.id)?.members ?? [];
  return group.rules.flatMap(({ tools, exceptTools }, at) => {
    const taken = members.filter(({ rule }) => rule === at);
    const keys = taken
      .flatMap(({ serverId }) => catalog.offers.get(serverId)?.lists.tools?.items ?? [])
      .map(({ key }) => key);
    const lost = (names: string[], purpose: string): string[] =>
      names
        .filter((name) => keys.length > 0 && !keys.some(matcherOf([name])))
        .slice(0, MAX_REPORTED)
        .map((name) => `Rule ${at + 1}: none of its servers has a tool ${quoted(name)} ${purpose}.`);
    return [...lost(tools === 'all' ? [] : tools, 'to select'), ...lost(exceptTools, 'to leave out')];
  });
}

function unmatchedOf(snapshot: Snapshot, server: Server, kind: NamedKind): string[] {
  const overrides = Object.entries(server[kind]).filter(([name]) => name !== ALL_OTHERS);
  const selected = selectedNames(snapshot, server, kind);
  if (overrides.length + selected.length === 0) return [];

  const { offers, names } = snapshot.catalog;
  const publicNames = names.of(kind)?.get(server.id);
  const entries = (offers.get(server.id)?.lists[kind]?.items ?? []).map(
    (item) => new Entry(kind, publicNames?.get(item.key) ?? item.key, server, item, undefined, true),
  );
  const keys = new Set(entries.map(({ item }) => item.key));
  const overridable = new Set([...keys, ...(publicNames?.values() ?? [])]);
  // One key of a file may have been stored under several readings, of which one is enough.
  const matched = new Set(
    overrides
      .filter(([name, { alsoMatches = name }]) => overridable.has(name) || overridable.has(alsoMatches))
      .map(([name, { alsoMatches = name }]) => alsoMatches),
  );
  const lost = new Map(
    overrides
      .map(([name, { alsoMatches = name, enabled }]): Mention => [alsoMatches, enabled ? 'to override' : 'to disable'])
      .filter(([name]) => !matched.has(name)),
  );

  return [...lost, ...selected.filter(([name]) => !keys.has(name))].slice(0, MAX_REPORTED).map(([name, purpose]) => {
    const [near] = nearEntries(entries, name);
    const hint = near ? ` Did you mean ${quoted(near.item.key)}?` : '';
    return `The server has no ${KINDS[kind].noun} ${quoted(name)} ${purpose}.${hint}`;
  });
}

/** These must be the server's own names. */
function selectedNames({ groups }: Snapshot, server: Server, kind: NamedKind): Mention[] {
  const mentions = (names: 'all' | string[], purpose: string): Mention[] =>
    names === 'all' ? [] : names.filter((name) => !isPattern(name)).map((name) => [name, purpose]);
  const pins = (names: string[], purpose: string): Mention[] => (kind === 'tools' ? mentions(names, purpose) : []);
  const ofGroups = [...groups.values()].flatMap(({ name, members }) => {
    // A rule speaks of many servers, and each has only some of its names.
    const member = members.find(({ serverId, rule }: Member) => serverId === server.id && rule === undefined);
    const by = `for the group ${quoted(name)}`;
    if (!member) return [];
    return [
      ...mentions(member[kind], `${by} to select`),
      ...pins(member.exceptTools, `${by} to leave out`),
      ...pins(member.pinnedTools, `${by} to pin`),
    ];
  });
  return [...pins(server.pinnedTools, 'to pin'), ...ofGroups];
}
