import { Column, Entity, PrimaryColumn } from 'typeorm';

export const DIMENSIONS = ['server', 'tool', 'key', 'user'] as const;

/** The calls of one subject that began in one minute or hour. */
@Entity('call_totals')
export class CallTotalEntity {
  /** Only the hub and its servers have minutes. */
  @PrimaryColumn('text')
  span!: 'minute' | 'hour';

  @PrimaryColumn('text')
  dimension!: (typeof DIMENSIONS)[number] | 'hub';

  @PrimaryColumn('timestamptz')
  at!: Date;

  /** An id. A tool's is its server's, a slash and its name. */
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
}
