import { Injectable } from '@nestjs/common';
import { ChangesService, DefinitionStore, type Tracked } from '@toolway/changes';
import { GroupEntity } from './group.entity.ts';
import { groupSchema, type Group, type GroupInput } from './group.schema.ts';

@Injectable()
export class GroupsService extends DefinitionStore<Group, GroupInput, GroupEntity> {
  private readonly tracked: Tracked<readonly Group[]>;

  constructor(changes: ChangesService) {
    super({
      noun: 'group',
      schema: groupSchema,
      entity: GroupEntity,
      unique: { field: 'name', noun: 'name' },
      nameOf: (group) => group.name,
      toRow: (group) => group,
      // Through the schema, which fills in the fields that a member was stored without.
      fromRow: (row) => groupSchema.parse(row),
      masked: (group) => group,
    });
    this.tracked = changes.track<readonly Group[]>([], (manager) => this.list(manager));
  }

  get current(): readonly Group[] {
    return this.tracked.current;
  }
}
