import { Injectable } from '@nestjs/common';
import { HubError, type Grant } from '@toolway/access';
import { KeysService, TeamsService, UsersService } from '@toolway/auth';
import { GroupsService } from '@toolway/groups';
import { SettingsService } from '@toolway/settings';
import type { Edit } from './edits.ts';
import { quoted } from './names.ts';

const MAX_NAMED_USES = 10;
const MAX_LISTED_USES = 1000;

export interface Use {
  readonly kind: string;
  readonly name: string;
}

export function inUse(what: string, uses: readonly Use[], remedy: string): HubError {
  const named = uses.slice(0, MAX_NAMED_USES).map(({ kind, name }) => `the ${kind} ${quoted(name)}`);
  if (uses.length > named.length) named.push(`${uses.length - named.length} more`);
  const usedBy = uses.slice(0, MAX_LISTED_USES);
  return new HubError('in_use', `${what} is used by ${named.join(', ')}. ${remedy}`, {}, { usedBy });
}

/** Knows what refers to a server or a group. */
@Injectable()
export class References {
  constructor(
    private readonly groups: GroupsService,
    private readonly users: UsersService,
    private readonly teams: TeamsService,
    private readonly keys: KeysService,
    private readonly settings: SettingsService,
  ) {}

  /** Makes way for a deletion: with `force` by taking the item out of all that uses it, and otherwise by refusing. */
  async clear({ change, stored }: Edit, noun: 'server' | 'group', item: { id: string; name: string }, force: boolean) {
    const field = noun === 'server' ? 'serverIds' : 'groupIds';
    const without = (grant: Grant): Grant => ({ ...grant, [field]: grant[field].filter((id) => id !== item.id) });
    const freed = <Holder extends { grant: Grant }>(holders: readonly Holder[]): Holder[] =>
      holders.flatMap((one) => (one.grant[field].includes(item.id) ? { ...one, grant: without(one.grant) } : []));
    const groups = stored.groups.all.flatMap((group) => {
      const members = group.members.filter(({ serverId }) => noun === 'group' || serverId !== item.id);
      return members.length < group.members.length ? { ...group, members } : [];
    });
    const [users, teams, keys] = [freed(stored.users.all), freed(stored.teams.all), freed(stored.keys.all)];
    const [anonymous] = freed([{ grant: stored.settings['routing.anonymousGrant'] }]);

    const uses = [
      ...groups.map(({ name }) => ({ kind: 'group', name })),
      ...teams.map(({ name }) => ({ kind: 'team', name })),
      ...users.map(({ username }) => ({ kind: 'user', name: username })),
      ...keys.map(({ name }) => ({ kind: 'key', name })),
      ...(anonymous ? [{ kind: 'setting', name: 'routing.anonymousGrant' }] : []),
    ];
    if (uses.length === 0) return;
    if (!force) throw inUse(`The ${noun} ${quoted(item.name)}`, uses, 'Take it out of them, or add ?force=true.');
    await this.groups.save(change, groups);
    await this.teams.save(change, teams);
    await this.users.save(change, users);
    await this.keys.save(change, keys);
    if (anonymous) await this.settings.update(change, { 'routing.anonymousGrant': anonymous.grant });
  }
}
