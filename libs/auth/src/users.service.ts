import { Injectable } from '@nestjs/common';
import { DefinitionStore, MASK } from '@toolway/changes';
import { UserEntity } from './user.entity.ts';
import { userSchema, type User, type UserInput } from './user.schema.ts';

@Injectable()
export class UsersService extends DefinitionStore<User, UserInput, UserEntity> {
  constructor() {
    super({
      noun: 'user',
      schema: userSchema,
      entity: UserEntity,
      unique: { field: 'username', noun: 'name' },
      nameOf: (user) => user.username,
      toRow: (user) => user,
      fromRow: (row) => structuredClone(row),
      masked: ({ passwordHash, ...user }) => ({ ...user, password: passwordHash && MASK }),
    });
  }
}
