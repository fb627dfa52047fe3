import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

/** A search that found nothing. */
@Entity('missed_searches')
@Index('missed_searches_at_id_idx', ['at', 'id'])
export class MissedSearchEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' })
  id!: string;

  @Column({ type: 'timestamptz', precision: 3 })
  at!: Date;

  @Column('text', { name: 'principal_name' })
  principalName!: string;

  @Column('text', { nullable: true })
  username!: string | null;

  @Column('text')
  endpoint!: string;

  @Column('text')
  query!: string;
}
