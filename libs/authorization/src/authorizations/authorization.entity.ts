import { UserEntity } from '@toolway/auth';
import { Column, Entity, ForeignKey, PrimaryColumn, Unique } from 'typeorm';

/** A user's consent that one client may use one endpoint in their name. */
@Entity('authorizations')
@Unique('authorizations_grant_hash_key', ['grantHash'])
export class AuthorizationEntity {
  @PrimaryColumn('uuid')
  id!: string;

  /** Of the id by which its codes and tokens name it. */
  @Column('text', { name: 'grant_hash' })
  grantHash!: string;

  @Column('uuid', { name: 'user_id' })
  @ForeignKey(() => UserEntity, { name: 'authorizations_user_id_fkey', onDelete: 'CASCADE' })
  userId!: string;

  @Column('text', { name: 'client_id' })
  clientId!: string;

  @Column('text', { name: 'client_name' })
  clientName!: string;

  /** As the client has asked for it. Access goes by `endpointId`, which a rename does not change. */
  @Column('text')
  resource!: string;

  @Column('text', { name: 'endpoint_id' })
  endpointId!: string;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;

  /** It moves on with each token that is issued. */
  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;
}
