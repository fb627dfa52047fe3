import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What a session's id cannot say: that the session has been used since it opened, or was ended. */
@Entity('sessions')
export class SessionEntity {
  @PrimaryColumn('text')
  id!: string;

  /** After this the row says nothing that its absence would not. */
  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;

  @Column('text', { nullable: true })
  state!: 'ended' | null;
}
