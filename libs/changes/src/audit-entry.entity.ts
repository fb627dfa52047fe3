import type { Actor } from '@toolway/access';
import { Column, Entity, Index, PrimaryGeneratedColumn } from 'typeorm';

@Entity('audit_entries')
@Index('audit_entries_at_id_idx', ['at', 'id'])
export class AuditEntryEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' })
  id!: string;

  @Column({ type: 'timestamptz', precision: 3 })
  at!: Date;

  /** None for what changes no configuration, such as a sign-in. */
  @Column('integer', { nullable: true })
  revision!: number | null;

  @Column('text', { name: 'actor_kind' })
  actorKind!: Actor['kind'];

  @Column('text', { name: 'actor_name' })
  actorName!: string;

  @Column('text', { name: 'actor_token_name', nullable: true })
  actorTokenName!: string | null;

  @Column('text', { nullable: true })
  source!: string | null;

  @Column('text')
  action!: string;

  @Column('text', { name: 'target_id', nullable: true })
  targetId!: string | null;

  @Column('text', { name: 'target_name' })
  targetName!: string;

  @Column('json', { nullable: true })
  before!: object | null;

  @Column('json', { nullable: true })
  after!: object | null;

  @Column('json', { nullable: true })
  changed!: string[] | null;

  /** Equal refusals within a few seconds share an entry. */
  @Column('integer')
  count!: number;
}
