import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A client of the hub's authorization server. One that has a metadata document is not stored. */
@Entity('oauth_clients')
export class OAuthClientEntity {
  @PrimaryColumn('text')
  id!: string;

  @Column('text')
  name!: string;

  /** An admin has added it. The others have registered themselves. */
  @Column('boolean', { name: 'is_preset' })
  isPreset!: boolean;

  /** Its metadata (RFC 7591) and secret, as JSON sealed with the secret key. */
  @Column('text')
  sealed!: string;

  @Column('timestamptz', { name: 'created_at' })
  createdAt!: Date;
}
