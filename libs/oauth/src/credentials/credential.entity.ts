import { UserEntity } from '@toolway/auth';
import { ServerEntity } from '@toolway/servers';
import { Column, Entity, ForeignKey, PrimaryColumn } from 'typeorm';

/** What one user, or the hub for everyone, has given to be let in at a server. */
@Entity('credentials')
export class CredentialEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('uuid', { name: 'server_id' })
  @ForeignKey(() => ServerEntity, { name: 'credentials_server_id_fkey', onDelete: 'CASCADE' })
  serverId!: string;

  /** Null for the hub's own. */
  @Column('uuid', { name: 'user_id', nullable: true })
  @ForeignKey(() => UserEntity, { name: 'credentials_user_id_fkey', onDelete: 'CASCADE' })
  userId!: string | null;

  /** Stands for where the server was when this was given. It goes nowhere else. */
  @Column('text')
  destination!: string;

  /** JSON, sealed with the secret key. */
  @Column('text', { name: 'sealed_values' })
  sealedValues!: string;

  /** New with each sign-in, and null without one. */
  @Column('uuid', { name: 'grant_id', nullable: true })
  grantId!: string | null;

  /** JSON, sealed likewise. A refresh rewrites it outside the write path, so it is not held with the configuration. */
  @Column('text', { name: 'sealed_grant', nullable: true, select: false })
  sealedGrant!: string | null;

  @Column('timestamptz', { name: 'changed_at' })
  changedAt!: Date;
}
