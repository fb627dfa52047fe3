import { Column, Entity, PrimaryColumn } from 'typeorm';

export const DIMENSIONS = ['server', 'tool', 'key', 'user'] as const;

/** A list of meta-tools, a search, or any other answer of a meta-tool. */
export type RoutingStep = 'list' | 'search' | 'lookup';

/** The calls of one subject that began in one minute or hour. */
@Entity('call_totals')
export class CallTotalEntity {
  /** Only the hub, its servers and routing have minutes. */
  @PrimaryColumn('text')
  span!: 'minute' | 'hour';

  @PrimaryColumn('text')
  dimension!: (typeof DIMENSIONS)[number] | 'hub' | 'routing';

  @PrimaryColumn('timestamptz')
  at!: Date;

  /** An id. A tool's is its server's, a slash and its name. For routing it is a `RoutingStep`. */
  @PrimaryColumn('text')
  subject!: string;

  @Column('text')
  name!: string;

  @Column('integer')
  calls!: number;

  @Column('integer')
  errors!: number;

  /** Those that reached an instance, and so have a duration. */
  @Column('integer')
  timed!: number;

  @Column('double precision', { name: 'total_ms' })
  totalMs!: number;

  /** Only for the hub and its servers. */
  @Column('integer', { array: true, nullable: true })
  histogram!: number[] | null;

  /** Only for routing. A step that spends tokens has a negative number. */
  @Column('bigint', { name: 'tokens_saved' })
  tokensSaved!: string;
}
