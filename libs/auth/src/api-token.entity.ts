import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { ApiToken } from './api-token.schema.ts';
import { UserEntity } from './user.entity.ts';

@Entity('api_tokens')
@Unique('api_tokens_token_hash_key', ['tokenHash'])
export class ApiTokenEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text', { name: 'token_hash' })
  tokenHash!: string;

  @Column('text', { name: 'token_prefix' })
  tokenPrefix!: string;

  @Column('uuid', { name: 'owner_id' })
  @ForeignKey(() => UserEntity, { name: 'api_tokens_owner_id_fkey', onDelete: 'CASCADE' })
  @Index('api_tokens_owner_id_idx')
  ownerId!: string;

  @Column('text')
  role!: ApiToken['role'];

  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;
}
