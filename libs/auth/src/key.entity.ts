import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { Key } from './key.schema.ts';
import { UserEntity } from './user.entity.ts';

@Entity('keys')
@Unique('keys_token_hash_key', ['tokenHash'], { deferrable: 'INITIALLY DEFERRED' })
export class KeyEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text', { name: 'token_hash' })
  tokenHash!: string;

  @Column('text', { name: 'token_prefix', nullable: true })
  tokenPrefix!: string | null;

  @Column('json', { nullable: true })
  previous!: Key['previous'];

  @Column('boolean')
  enabled!: boolean;

  @Column('timestamptz', { name: 'expires_at', nullable: true })
  expiresAt!: Date | null;

  /** The key is deleted with its owner. */
  @Column('uuid', { name: 'owner_id', nullable: true })
  @ForeignKey(() => UserEntity, { name: 'keys_owner_id_fkey', onDelete: 'CASCADE' })
  @Index('keys_owner_id_idx')
  ownerId!: string | null;

  @Column('json')
  grant!: Key['grant'];

  @Column('json')
  limits!: Key['limits'];
}
