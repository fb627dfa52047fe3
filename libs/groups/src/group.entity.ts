import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { Group } from './group.schema.ts';

@Entity('groups')
@Unique('groups_name_key', ['name'], { deferrable: 'INITIALLY DEFERRED' })
export class GroupEntity {
  @PrimaryColumn('text')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text')
  description!: string;

  @Column('text')
  mode!: Group['mode'];

  /** A member whose server was deleted selects nothing; ids are never used again. */
  @Column('json')
  members!: Group['members'];

  @Column('json')
  rules!: Group['rules'];
}
