import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

@Entity('oauth_records')
export class OAuthRecordEntity {
  @PrimaryColumn('text')
  kind!: string;

  /** The id is often a token itself. */
  @PrimaryColumn('text', { name: 'id_hash' })
  idHash!: string;

  /** Names the records that are removed together. */
  @Column('text', { nullable: true })
  @Index('oauth_records_owner_idx')
  owner!: string | null;

  /** JSON, sealed with the secret key. */
  @Column('text')
  sealed!: string;

  @Column('timestamptz', { name: 'used_at', nullable: true })
  usedAt!: Date | null;

  @Column('timestamptz', { name: 'expires_at', nullable: true })
  expiresAt!: Date | null;
}
