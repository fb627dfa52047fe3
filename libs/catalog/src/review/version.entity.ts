import { ServerEntity } from '@toolway/servers';
import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';
import type { ReviewedKind } from './wording.ts';

/**
 * `accepted`: by its server's policy, which counts only while it is current; after that it is `superseded`.
 * `approved` and `rejected` are an admin's decisions, and stand whenever the server comes back with it.
 */
export const VERSION_STATES = ['pending', 'accepted', 'superseded', 'approved', 'rejected'] as const;

/** One wording of a tool, a prompt, or a server's introduction of itself. */
@Entity('versions')
export class VersionEntity {
  @PrimaryColumn('uuid', { name: 'server_id' })
  @ForeignKey(() => ServerEntity, { name: 'versions_server_id_fkey', onDelete: 'CASCADE' })
  serverId!: string;

  @PrimaryColumn('text')
  print!: string;

  @Column('text')
  kind!: ReviewedKind;

  /** The server's own name for it. Empty for an introduction. */
  @Column('text')
  name!: string;

  /** Its source text. */
  @Column('text')
  text!: string;

  @Column('text')
  state!: (typeof VERSION_STATES)[number];

  @Column('boolean', { name: 'is_current' })
  isCurrent!: boolean;

  /** When it last became current. */
  @Column('timestamptz', { name: 'seen_at' })
  seenAt!: Date;

  @Column('text', { name: 'decided_by', nullable: true })
  decidedBy!: string | null;

  @Column('timestamptz', { name: 'decided_at', nullable: true })
  decidedAt!: Date | null;
}
