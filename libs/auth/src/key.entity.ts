import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Key } from './key.schema.ts';

@Entity('keys')
export class KeyEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  name!: string;

  @Column('text', { name: 'token_hash' })
  tokenHash!: string;

  @Column('boolean')
  enabled!: boolean;

  /** The key is deleted with its owner. */
  @Column('uuid', { name: 'owner_id', nullable: true })
  ownerId!: string | null;

  @Column('json')
  grant!: Key['grant'];
}
