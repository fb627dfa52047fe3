import { Injectable } from '@nestjs/common';
import { DefinitionStore, MASK, type Change } from '@toolway/changes';
import { Any } from 'typeorm';
import { SignInEntity } from './sign-in/sign-in.entity.ts';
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
      fromRow: ({ ...fields }) => fields,
      masked: ({ passwordHash, ...user }) => ({ ...user, password: passwordHash && MASK }),
    });
  }

  /** A new password, or being disabled, ends a user's sign-ins, whether a file or the API brings it. */
  override async save(change: Change, inputs: readonly UserInput[]): Promise<void> {
    const before = await change.manager.findBy(UserEntity, { id: Any(inputs.map(({ id }) => id)) });
    const hashes = new Map(before.map(({ id, passwordHash }) => [id, passwordHash]));
    await super.save(change, inputs);
    const rekeyed = inputs.filter(({ id, passwordHash = null }) => hashes.has(id) && hashes.get(id) !== passwordHash);
    for (const { id, username } of rekeyed) {
      change.audit({ action: 'user.set-password', targetId: id, targetName: username, before: null, after: null });
    }
    const ended = [...rekeyed, ...inputs.filter(({ enabled }) => enabled === false)];
    await change.manager.delete(SignInEntity, { userId: Any(ended.map(({ id }) => id)) });
  }
}
