import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { FollowedFile } from '@toolway/config-files';
import { GroupsService, type Group, type Member } from '@toolway/groups';
import { pageOf, type Page } from '@toolway/rest';
import { groupEndpoint, unmatchedInGroup, ViewsService } from '@toolway/view';
import { OBSERVER } from '../catalog/viewer.ts';
import type { Configuration } from '../editing/configuration.ts';
import { Editor, taken, type Order } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import type { Names } from '../editing/names.ts';
import { References } from '../editing/references.ts';
import { answerTo } from '../editing/schemas.ts';
import { groupFormSchema, type GroupForm, type GroupsQuery, type ShownGroup } from './group.schema.ts';

export const membersOf = ({ members }: Pick<GroupForm, 'members'>, { servers }: Configuration): Member[] =>
  members.map(({ server, ...rest }, at) => ({ serverId: servers.idOf(server, `members.${at}.server`), ...rest }));

@Injectable()
export class GroupEditor extends Editor<Group, GroupForm> {
  constructor(
    edits: Edits,
    private readonly groups: GroupsService,
    private readonly references: References,
    private readonly views: ViewsService,
    private readonly file: FollowedFile,
  ) {
    super(edits, groupFormSchema);
  }

  list({ mode, server, ...query }: GroupsQuery): Page<ShownGroup> {
    const { groups, servers } = this.edits.current;
    const hasServer = (group: Group): boolean =>
      server === undefined || this.membersNow(group).some(({ serverId }) => serverId === servers.find(server)?.id);
    return pageOf(
      groups.all.filter((group) => (mode ?? group.mode) === group.mode && hasServer(group)),
      query,
      {
        orders: { name: ({ name }) => name },
        idOf: ({ id }) => id,
        textOf: ({ name, description }) => `${name} ${description}`,
        show: ({ id }) => this.get(id),
      },
    );
  }

  get(ref: string): ShownGroup {
    const group = this.edits.current.groups.get(ref);
    const toolCount = this.views.of(groupEndpoint(group), OBSERVER).list('tools').length;
    const problems = unmatchedInGroup(this.views.snapshot, group);
    const inFile = this.file.stated.groupIds.has(group.id);
    const ruledServers = this.membersNow(group).flatMap(({ serverId, rule }) =>
      rule === undefined ? [] : this.edits.current.servers.namesOf([serverId]).map((server) => ({ server, rule })),
    );
    return {
      ...this.stampOf(group),
      ...this.formOf(group, this.edits.current),
      inFile,
      ruledServers,
      toolCount,
      problems,
    };
  }

  async write(account: Account, order: Order) {
    const saved = await this.apply(account, order);
    return answerTo(saved, this.get(saved.id));
  }

  protected editableIn({ groups }: Configuration): Names<Group> {
    return groups;
  }

  protected formOf({ id, members, ...fields }: Group, { servers }: Configuration): GroupForm {
    const named = members.flatMap(({ serverId, ...rest }) =>
      servers.namesOf([serverId]).map((server) => ({ server, ...rest })),
    );
    return { ...fields, members: named };
  }

  protected async save({ change, stored }: Edit, id: string, form: GroupForm, before?: Group): Promise<undefined> {
    // They would have the same endpoint.
    if (form.name !== before?.name && stored.servers.named(form.name).length > 0) throw taken('server', form.name);
    await this.groups.save(change, [{ ...form, id, members: membersOf(form, stored) }]);
  }

  protected async remove(edit: Edit, group: Group, force: boolean): Promise<void> {
    await this.references.clear(edit, 'group', group, force);
    await this.groups.remove(edit.change, [group.id]);
  }

  private membersNow({ id }: Group): readonly Member[] {
    return this.views.snapshot.groups.get(id)?.members ?? [];
  }
}
