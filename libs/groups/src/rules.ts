import { hasTags, type Server } from '@toolway/servers';
import type { Group, Member } from './group.schema.ts';

/** A group with a member for each server that one of its rules takes in. */
export function withRulesApplied(group: Group, servers: readonly Server[]): Group {
  if (group.rules.length === 0) return group;
  const named = new Set(group.members.map(({ serverId }) => serverId));
  const rules = group.rules.map(({ serverTags, ...selection }, rule) => ({
    wanted: Object.entries(serverTags),
    selection,
    rule,
  }));
  const taken = servers.flatMap(({ id: serverId, tags, instances }): Member[] => {
    const found = named.has(serverId) ? undefined : rules.find(({ wanted }) => hasTags(tags, wanted));
    if (!found) return [];
    // An instance that has another value for one of these tags is not meant.
    const disputed = found.wanted.filter(([name, value]) =>
      instances.some((one) => (one.tags[name] ?? value) !== value),
    );
    return [{ serverId, ...found.selection, tags: Object.fromEntries(disputed), pinnedTools: [], rule: found.rule }];
  });
  return { ...group, members: [...group.members, ...taken] };
}
