import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { DefinitionStore, MASK, type Change } from '@toolway/changes';
import { Any } from 'typeorm';
import { SignInEntity } from './sign-in/sign-in.entity.ts';
import { UserEntity } from './user.entity.ts';
import { keyOfIdentity, userSchema, type User, type UserInput } from './user.schema.ts';

const SHARED_IDENTITY = `
  SELECT string_agg(username, '" and "' ORDER BY username) AS names FROM users WHERE identity IS NOT NULL
  GROUP BY identity ->> 'issuer', identity ->> 'subject' HAVING count(*) > 1 LIMIT 1`;

async function refuseSharedIdentity({ manager }: Change): Promise<void> {
  const [shared] = await manager.query<{ names: string }[]>(SHARED_IDENTITY);
  if (shared) throw new HubError('already_exists', `The users "${shared.names}" would have the same identity.`);
}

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

  /** A new password or identity, or being disabled, ends a user's sign-ins, whether a file or the API brings it. */
  override async save(change: Change, inputs: readonly UserInput[]): Promise<void> {
    const before = await change.manager.findBy(UserEntity, { id: Any(inputs.map(({ id }) => id)) });
    const hashes = new Map(before.map(({ id, passwordHash }) => [id, passwordHash]));
    await super.save(change, inputs);
    if (inputs.some(({ identity }) => identity)) await refuseSharedIdentity(change);
    const rekeyed = inputs.filter(({ id, passwordHash = null }) => hashes.has(id) && hashes.get(id) !== passwordHash);
    for (const { id, username } of rekeyed) {
      change.audit({ action: 'user.set-password', targetId: id, targetName: username, before: null, after: null });
    }
    const identities = new Map(before.flatMap(({ id, identity }) => (identity ? [[id, keyOfIdentity(identity)]] : [])));
    const isOther = ({ id, identity }: UserInput): boolean =>
      identities.has(id) && identities.get(id) !== (identity && keyOfIdentity(identity));
    const ended = [...rekeyed, ...inputs.filter((user) => user.enabled === false || isOther(user))];
    await change.manager.delete(SignInEntity, { userId: Any(ended.map(({ id }) => id)) });
  }
}
