import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { TeamsService, type Team } from '@toolway/auth';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import type { Configuration } from '../editing/configuration.ts';
import { Editor, type Order, type Saved } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import { grantFormOf, grantOf } from '../editing/grant-form.ts';
import type { Names } from '../editing/names.ts';
import { inUse } from '../editing/references.ts';
import { answerTo } from '../editing/schemas.ts';
import { teamFormSchema, type ShownTeam, type TeamForm } from './team.schema.ts';

@Injectable()
export class TeamEditor extends Editor<Team, TeamForm> {
  constructor(
    edits: Edits,
    private readonly teams: TeamsService,
  ) {
    super(edits, teamFormSchema);
  }

  list(query: ListQuery): Page<ShownTeam> {
    return pageOf(this.edits.current.teams.all, query, {
      orders: { name: ({ name }) => name },
      idOf: ({ id }) => id,
      textOf: ({ name, description }) => `${name} ${description}`,
      show: ({ id }) => this.get(id),
    });
  }

  get(ref: string): ShownTeam {
    const team = this.edits.current.teams.get(ref);
    return { ...this.stampOf(team), ...this.formOf(team, this.edits.current) };
  }

  async write(account: Account, order: Order) {
    const saved = await this.apply(account, order);
    return answerTo(saved, this.get(saved.id));
  }

  /** A script cannot know who has signed in, and each of them would lose the team until they did so again. */
  override carryOut(edit: Edit, order: Order): Promise<Saved> {
    if (order.verb !== 'put' || order.body.members !== undefined) return super.carryOut(edit, order);
    const before = edit.stored.teams.find(order.ref);
    const isProviders = before?.providerGroups.length && (order.body as TeamForm).providerGroups.length > 0;
    const members = isProviders ? before.memberIds.filter((id) => edit.stored.roster.user(id)) : [];
    return super.carryOut(edit, { ...order, body: { ...order.body, members } });
  }

  protected editableIn({ teams }: Configuration): Names<Team> {
    return teams;
  }

  protected formOf(
    { name, description, memberIds, providerGroups, grant }: Team,
    configuration: Configuration,
  ): TeamForm {
    return {
      name,
      description,
      members: configuration.users.namesOf(memberIds),
      providerGroups,
      grant: grantFormOf(grant, configuration),
    };
  }

  protected async save({ change, stored }: Edit, id: string, form: TeamForm): Promise<undefined> {
    const { members, grant, ...fields } = form;
    const memberIds = stored.users.idsOf(members, 'members');
    await this.teams.save(change, [{ ...fields, id, memberIds, grant: grantOf(grant, stored) }]);
  }

  protected async remove({ change, stored }: Edit, team: Team, force: boolean): Promise<void> {
    const uses = stored.users.namesOf(team.memberIds).map((name) => ({ kind: 'user', name }));
    if (uses.length > 0 && !force) throw inUse('The team', uses, 'Take them out of it, or add ?force=true.');
    await this.teams.remove(change, [team.id]);
  }
}
