import { Column, Entity, PrimaryColumn } from 'typeorm';

/** What a model made of a text. */
@Entity('vectors')
export class VectorEntity {
  /** The provider's id. */
  @PrimaryColumn('text')
  model!: string;

  /** SHA-256. */
  @PrimaryColumn('bytea', { name: 'text_hash' })
  textHash!: Buffer;

  @Column('vector')
  vector!: number[];

  /** To within a day. */
  @Column('timestamptz', { name: 'used_at', default: () => 'now()' })
  usedAt!: Date;
}
