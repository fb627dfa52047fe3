import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A setting that differs from its default. */
@Entity('settings')
export class SettingEntity {
  @PrimaryColumn('text')
  key!: string;

  /** JSON, sealed with the secret key. */
  @Column('text')
  value!: string;
}
