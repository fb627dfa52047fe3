import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { GroupsService } from '@toolway/groups';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import { ServersService, type Tags } from '@toolway/servers';
import type { Configuration } from '../editing/configuration.ts';
import { taken } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import { inUse } from '../editing/references.ts';

export interface Tag {
  name: string;
  values: string[];
  servers: string[];
  groups: string[];
}

function tagsIn({ servers, groups }: Configuration): Map<string, Tag> {
  const found = new Map<string, Record<'values' | 'servers' | 'groups', Set<string>>>();
  const note = (holders: 'servers' | 'groups', holder: string, tagged: readonly { tags: Tags }[]): void => {
    for (const [name, value] of tagged.flatMap(({ tags }) => Object.entries(tags))) {
      const tag = found.get(name) ?? { values: new Set(), servers: new Set(), groups: new Set() };
      found.set(name, tag);
      tag.values.add(value);
      tag[holders].add(holder);
    }
  };
  for (const server of servers.all) note('servers', server.name, [server, ...server.instances]);
  for (const group of groups.all)
    note('groups', group.name, [...group.members, ...group.rules.map(({ serverTags }) => ({ tags: serverTags }))]);
  return new Map(
    [...found].map(([name, tag]) => [
      name,
      { name, values: [...tag.values].sort(), servers: [...tag.servers], groups: [...tag.groups] },
    ]),
  );
}

function tagNamed(configuration: Configuration, name: string): Tag {
  const tag = tagsIn(configuration).get(name);
  if (tag) return tag;
  throw new HubError('not_found', `Nothing has the tag ${quoted(name)}.`);
}

/** A tag exists while a server, an instance or a group's member or rule has it. */
@Injectable()
export class TagsService {
  constructor(
    private readonly edits: Edits,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
  ) {}

  list(query: ListQuery): Page<Tag> {
    return pageOf(tagsIn(this.edits.current).values(), query, {
      orders: { name: ({ name }) => name },
      idOf: ({ name }) => name,
      textOf: ({ name, values }) => [name, ...values].join(' '),
      show: (tag) => tag,
    });
  }

  rename(account: Account, from: string, to: string): Promise<Tag> {
    return this.edits.write(account, async (edit) => {
      const tag = tagNamed(edit.stored, from);
      if (to !== from && tagsIn(edit.stored).has(to)) throw taken('tag', to);
      await this.replace(edit, from, [to]);
      return { ...tag, name: to };
    });
  }

  delete(account: Account, name: string): Promise<void> {
    return this.edits.write(account, async (edit) => {
      const uses = tagNamed(edit.stored, name).groups.map((group) => ({ kind: 'group', name: group }));
      // Without it, such a group would reach every instance, or every server.
      if (uses.length > 0)
        throw inUse(`The tag ${quoted(name)}`, uses, 'Take it out of their members and rules first.');
      await this.replace(edit, name, []);
    });
  }

  private async replace({ change, stored }: Edit, from: string, to: string[]): Promise<void> {
    const retagged = <Holder extends { tags: Tags }>(holder: Holder): Holder => {
      const tags = Object.entries(holder.tags).flatMap(([name, value]) =>
        (name === from ? to : [name]).map((one) => [one, value] as const),
      );
      return { ...holder, tags: Object.fromEntries(tags) };
    };
    await this.servers.save(
      change,
      stored.servers.all.map((server) => ({ ...retagged(server), instances: server.instances.map(retagged) })),
    );
    await this.groups.save(
      change,
      stored.groups.all.map((group) => ({
        ...group,
        members: group.members.map(retagged),
        rules: group.rules.map((rule) => ({ ...rule, serverTags: retagged({ tags: rule.serverTags }).tags })),
      })),
    );
  }
}
