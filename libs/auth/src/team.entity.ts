import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { Team } from './team.schema.ts';

@Entity('teams')
@Unique('teams_name_key', ['name'], { deferrable: 'INITIALLY DEFERRED' })
export class TeamEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text')
  description!: string;

  @Column('json', { name: 'member_ids' })
  memberIds!: Team['memberIds'];

  @Column('json', { name: 'provider_groups' })
  providerGroups!: Team['providerGroups'];

  @Column('json')
  grant!: Team['grant'];
}
