import { Column, Entity, PrimaryColumn } from 'typeorm';

/** One row, counting changes. Its lock makes writers take turns, on every replica. */
@Entity('revision')
export class RevisionEntity {
  @PrimaryColumn('boolean')
  singleton!: boolean;

  @Column('integer')
  value!: number;
}
