import { Column, Entity, Index, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

/**
 * `tool_error` is a result marked as an error, and `error` a JSON-RPC error from the server.
 * A `refused` call named nothing that its caller may use, and a `limited` one was over a rate or a quota.
 */
export const FAILURES = ['tool_error', 'error', 'refused', 'limited', 'unavailable', 'timeout'] as const;
export const OUTCOMES = ['ok', 'input_required', 'cancelled', ...FAILURES] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const isFailure = (outcome: Outcome): boolean => outcome !== 'ok' && FAILURES.some((one) => one === outcome);

export const CALL_KINDS = ['tool', 'prompt', 'resource', 'completion'] as const;

/**
 * One call. It keeps names as they were, and has no foreign key, so that it outlives what it names. Each index costs
 * every call CPU, so the key is also the order of the log, and the one other index leaves out the calls that went well.
 */
@Entity('calls')
@Index('calls_not_ok_idx', ['at', 'id'], { where: `outcome <> 'ok'` })
export class CallEntity {
  /** When it began. */
  @PrimaryColumn('timestamptz', { precision: 3 })
  at!: Date;

  @PrimaryGeneratedColumn('identity', { type: 'bigint', generatedIdentity: 'ALWAYS' })
  id!: string;

  @Column('real', { name: 'duration_ms' })
  durationMs!: number;

  @Column('text')
  outcome!: Outcome;

  /** Of its JSON-RPC error. The message is not kept, since it may repeat the arguments. */
  @Column('integer', { name: 'error_code', nullable: true })
  errorCode!: number | null;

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
  kind!: (typeof CALL_KINDS)[number];

  /** The server's own name for what was called, or else the name that was asked for. */
  @Column('text')
  name!: string;

  /** These two are sealed with the secret key, and are kept only with the setting `calls.storePayloads`. */
  @Column('text', { nullable: true, select: false })
  request?: string | null;

  @Column('text', { nullable: true, select: false })
  response?: string | null;
}
