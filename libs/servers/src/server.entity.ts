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
