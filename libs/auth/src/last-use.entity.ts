import { Column, Entity, PrimaryColumn } from 'typeorm';

/** Of a key, an API token or a user. It stands apart from them, since writing it is no change of configuration. */
@Entity('last_uses')
export class LastUseEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('timestamptz')
  at!: Date;
}
