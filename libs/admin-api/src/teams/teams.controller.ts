import { Body, Delete, Get, Patch, Post, Put, Query } from '@nestjs/common';
import type { Account } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import {
  Conditional,
  Conditions,
  Operation,
  Ref,
  Resource,
  SignedIn,
  type ListQuery,
  type Preconditions,
} from '@toolway/rest';
import { DELETE_ERRORS, forceQuery, READ_ERRORS, WRITE_ERRORS as errors, type ForceQuery } from '../editing/schemas.ts';
import { TeamEditor } from './team.editor.ts';
import {
  shownTeamSchema as result,
  teamFormSchema,
  teamPageSchema,
  teamPatchSchema,
  teamPutSchema,
  teamsQuery,
} from './team.schema.ts';

@Resource('teams')
export class TeamsController {
  constructor(private readonly teams: TeamEditor) {}

  @Get()
  @Operation({ id: 'listTeams', summary: 'List teams', permission: 'audit', result: teamPageSchema })
  list(@Query({ schema: teamsQuery }) query: ListQuery) {
    return this.teams.list(query);
  }

  @Post()
  @Operation({ id: 'createTeam', summary: 'Create a team', permission: 'manage', creates: 'always', result, errors })
  create(@SignedIn() account: Account, @Body({ schema: teamFormSchema }) body: JsonObject) {
    return this.teams.write(account, { verb: 'create', body });
  }

  @Get(':ref')
  @Operation({ id: 'getTeam', summary: 'Read a team', permission: 'audit', result, errors: READ_ERRORS })
  get(@Ref() ref: string) {
    return this.teams.get(ref);
  }

  @Put(':ref')
  @Conditional()
  @Operation({
    id: 'putTeam',
    summary: 'Create or replace a team',
    permission: 'manage',
    creates: 'sometimes',
    result,
    errors,
  })
  put(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: teamPutSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.teams.write(account, { verb: 'put', ref, body, ...conditions });
  }

  @Patch(':ref')
  @Conditional()
  @Operation({ id: 'updateTeam', summary: 'Change or rename a team', permission: 'manage', result, errors })
  patch(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Body({ schema: teamPatchSchema }) body: JsonObject,
    @Conditions() conditions: Preconditions,
  ) {
    return this.teams.write(account, { verb: 'patch', ref, body, ...conditions });
  }

  @Delete(':ref')
  @Conditional()
  @Operation({ id: 'deleteTeam', summary: 'Delete a team', permission: 'manage', errors: DELETE_ERRORS })
  delete(
    @SignedIn() account: Account,
    @Ref() ref: string,
    @Query({ schema: forceQuery }) { force }: ForceQuery,
    @Conditions() conditions: Preconditions,
  ) {
    return this.teams.apply(account, { verb: 'delete', ref, force, ...conditions });
  }
}
