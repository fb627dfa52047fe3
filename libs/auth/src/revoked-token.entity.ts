import { Entity, PrimaryColumn } from 'typeorm';

/** The token of a key that was deleted or rotated in the hub. An old file may still hold it. */
@Entity('revoked_tokens')
export class RevokedTokenEntity {
  @PrimaryColumn('text', { name: 'token_hash' })
  tokenHash!: string;
}
