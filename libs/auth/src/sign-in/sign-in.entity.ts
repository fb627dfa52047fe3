import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { UserEntity } from '../user.entity.ts';

/** It holds hashes alone, so neither this table nor the signing key opens the API by itself. */
@Entity('sign_ins')
export class SignInEntity {
  /** Of the id that its JWTs carry. */
  @PrimaryColumn('text', { name: 'id_hash' })
  idHash!: string;

  @Column('text', { name: 'refresh_hash' })
  refreshHash!: string;

  @Column('uuid', { name: 'user_id' })
  @ForeignKey(() => UserEntity, { name: 'sign_ins_user_id_fkey', onDelete: 'CASCADE' })
  @Index('sign_ins_user_id_idx')
  userId!: string;

  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;
}
