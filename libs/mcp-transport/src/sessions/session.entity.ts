import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { LogLevel } from '@toolway/protocol';

/** What a client has asked its session to remember. */
export interface Wishes {
  readonly logLevel: LogLevel;
  readonly subscriptions: string[];
}

/** What a session's id cannot say: that the session has been used or asked for something since it opened, or was ended. */
@Entity('sessions')
export class SessionEntity {
  @PrimaryColumn('text')
  id!: string;

  /** After this the row says nothing that its absence would not. */
  @Column('timestamptz', { name: 'expires_at' })
  expiresAt!: Date;

  @Column('text', { nullable: true })
  state!: 'ended' | null;

  @Column('json', { nullable: true })
  wishes!: Wishes | null;
}
