import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { Server } from './server.schema.ts';

@Entity('servers')
@Unique('servers_name_key', ['name'], { deferrable: 'INITIALLY DEFERRED' })
export class ServerEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text')
  description!: string;

  @Column('boolean')
  enabled!: boolean;

  @Column('json')
  tags!: Server['tags'];

  /** JSON, sealed with the secret key: arguments and addresses hold secrets as often as `env` and `headers` do. */
  @Column('text')
  connection!: string;

  /** JSON, sealed likewise. */
  @Column('text')
  instances!: string;

  @Column('text', { name: 'instance_selection_strategy' })
  instanceSelectionStrategy!: Server['instanceSelectionStrategy'];

  @Column('boolean', { name: 'start_on_demand' })
  startOnDemand!: boolean;

  @Column('integer', { name: 'idle_timeout_ms' })
  idleTimeoutMs!: number;

  @Column('text')
  isolation!: Server['isolation'];

  @Column('integer', { name: 'max_isolated' })
  maxIsolated!: number;

  @Column('json', { name: 'per_user', nullable: true })
  perUser!: NonNullable<Server['perUser']> | null;

  @Column('text')
  review!: Server['review'];

  @Column('json')
  limits!: Server['limits'];

  @Column('json')
  options!: Server['options'];

  @Column('json')
  tools!: Server['tools'];

  @Column('json')
  prompts!: Server['prompts'];

  @Column('json')
  resources!: Server['resources'];

  @Column('json', { name: 'pinned_tools' })
  pinnedTools!: Server['pinnedTools'];
}
