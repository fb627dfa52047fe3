import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

/**
 * `tool_error` is a result marked as an error, and `error` a JSON-RPC error from the server.
 * A `refused` call named nothing that its caller may use.
 */
export type Outcome =
  'ok' | 'input_required' | 'tool_error' | 'error' | 'refused' | 'unavailable' | 'timeout' | 'cancelled';

/** One call. It keeps names as they were, and has no foreign key, so that it outlives what it names. */
@Entity('calls')
export class CallEntity {
  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' })
  id!: string;

  /** When it began. */
  @Column('timestamptz')
  at!: Date;

  @Column('real', { name: 'duration_ms' })
  durationMs!: number;

  @Column('text')
  outcome!: Outcome;

  @Column('text', { name: 'principal_id' })
  principalId!: string;

  @Column('text', { name: 'principal_name' })
  principalName!: string;

  @Column('text', { nullable: true })
  username!: string | null;

  @Column('text')
  endpoint!: string;

  /** None for the hub's own tools and for refused calls. */
  @Column('uuid', { name: 'server_id', nullable: true })
  serverId!: string | null;

  @Column('text', { name: 'server_name', nullable: true })
  serverName!: string | null;

  @Column('text', { name: 'instance_id', nullable: true })
  instanceId!: string | null;

  @Column('text')
  kind!: 'tool' | 'prompt' | 'resource' | 'completion';

  /** The server's own name for what was called, or else the name that was asked for. */
  @Column('text')
  name!: string;
}
