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
  const taken = servers.flatMap(({ id: serverId, tags }): Member[] => {
    const found = named.has(serverId) ? undefined : rules.find(({ wanted }) => hasTags(tags, wanted));
    return found ? [{ serverId, ...found.selection, tags: {}, pinnedTools: [], rule: found.rule }] : [];
  });
  return { ...group, members: [...group.members, ...taken] };
}
