import { Column, Entity, Index, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

/** A hub that runs on this database, or did until a moment ago. */
@Entity('replicas')
export class ReplicaEntity {
  @PrimaryColumn('text')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text')
  version!: string;

  @Column('timestamptz', { name: 'started_at' })
  startedAt!: Date;

  /** By the database's clock, so that those of the replicas need not agree. */
  @Column('timestamptz', { name: 'seen_at' })
  seenAt!: Date;

  @Column('boolean', { name: 'is_leaving' })
  isLeaving!: boolean;
}

/** What one replica has sent to another, until that collects it. */
@Entity('replica_messages')
export class ReplicaMessageEntity {
  @PrimaryGeneratedColumn({ type: 'bigint' })
  serial!: string;

  @Index('replica_messages_recipient_idx')
  @Column('text')
  recipient!: string;

  @Column('timestamptz')
  at!: Date;

  @Column('text')
  sealed!: string;
}

/** A piece of work that one replica is doing for all. */
@Entity('replica_claims')
export class ReplicaClaimEntity {
  @PrimaryColumn('text')
  name!: string;

  @Column('text', { name: 'replica_id' })
  replicaId!: string;

  @Column('timestamptz')
  at!: Date;
}
