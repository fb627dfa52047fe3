import { Column, Entity, PrimaryColumn } from 'typeorm';

/** The calls of one key, user or server on one day, across all replicas. */
@Entity('quota_uses')
export class QuotaUseEntity {
  /** In days since 1970, in UTC. */
  @PrimaryColumn('integer')
  day!: number;

  @PrimaryColumn('uuid', { name: 'subject_id' })
  subjectId!: string;

  @Column('integer')
  calls!: number;
}
