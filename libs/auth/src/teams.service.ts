import { Injectable } from '@nestjs/common';
import { DefinitionStore } from '@toolway/changes';
import { TeamEntity } from './team.entity.ts';
import { teamSchema, type Team, type TeamInput } from './team.schema.ts';

@Injectable()
export class TeamsService extends DefinitionStore<Team, TeamInput, TeamEntity> {
  constructor() {
    super({
      noun: 'team',
      schema: teamSchema,
      entity: TeamEntity,
      unique: { field: 'name', noun: 'name' },
      nameOf: (team) => team.name,
      toRow: (team) => team,
      fromRow: ({ ...fields }) => fields,
      masked: (team) => team,
    });
  }
}
