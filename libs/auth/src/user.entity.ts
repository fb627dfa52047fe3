import { Column, Entity, PrimaryColumn, Unique } from 'typeorm';
import type { User } from './user.schema.ts';

@Entity('users')
@Unique('users_username_key', ['username'], { deferrable: 'INITIALLY DEFERRED' })
export class UserEntity {
  @PrimaryColumn('uuid')
  id!: string;

  @Column('text')
  username!: string;

  @Column('text', { nullable: true })
  email!: string | null;

  @Column('text', { name: 'password_hash', nullable: true })
  passwordHash!: string | null;

  @Column('json', { nullable: true })
  identity!: User['identity'];

  @Column('text')
  role!: User['role'];

  @Column('boolean')
  enabled!: boolean;

  @Column('json')
  grant!: User['grant'];

  @Column('json')
  limits!: User['limits'];
}
