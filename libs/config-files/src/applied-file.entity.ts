import { Check, Column, Entity, PrimaryColumn } from 'typeorm';

/** One row: the config file that this database follows. */
@Entity('applied_file')
@Check('applied_file_singleton_check', 'singleton')
export class AppliedFileEntity {
  @PrimaryColumn('boolean')
  singleton!: boolean;

  @Column('text')
  path!: string;

  /** `AppliedContent` as JSON, sealed with the secret key. */
  @Column('text')
  content!: string;
}
