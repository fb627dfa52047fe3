import { Check, Column, Entity, PrimaryColumn } from 'typeorm';

/** One row, counting changes. Its lock makes writers take turns, on every replica. */
@Entity('revision')
@Check('revision_singleton_check', 'singleton')
export class RevisionEntity {
  @PrimaryColumn('boolean')
  singleton!: boolean;

  @Column('integer')
  value!: number;
}
