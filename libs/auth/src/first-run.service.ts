import { randomBytes, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { GRANT_ALL } from '@toolway/access';
import { ChangesService } from '@toolway/changes';
import { Environment } from '@toolway/environment';
import { DataSource } from 'typeorm';
import { KeysService } from './keys.service.ts';
import { Passwords } from './passwords.ts';
import { newToken, traceOf } from './tokens.ts';
import { canAdminister, type User } from './user.schema.ts';
import { UsersService } from './users.service.ts';

export const FIRST_KEY_NAME = 'first key';

/** To be shown once, and never logged. */
export interface FirstCredentials {
  username: string;
  /** Nothing when ADMIN_PASSWORD gave it. */
  password: string | undefined;
  key: string | undefined;
}

@Injectable()
export class FirstRunService {
  constructor(
    private readonly changes: ChangesService,
    private readonly users: UsersService,
    private readonly keys: KeysService,
    private readonly passwords: Passwords,
    private readonly environment: Environment,
    private readonly dataSource: DataSource,
  ) {}

  /** Where no admin can sign in, sets one up, with a first MCP key unless the hub runs unattended. */
  async setUp({ hasTerminal }: { hasTerminal: boolean }): Promise<FirstCredentials | undefined> {
    if ((await this.users.list(this.dataSource.manager)).some(canAdminister)) return undefined;
    const preset = this.environment.adminPassword;
    const password = preset ?? randomBytes(15).toString('base64url');
    const passwordHash = await this.passwords.hash(password);

    return this.changes.write({ kind: 'system', name: 'first run' }, async (change) => {
      const users = await this.users.list(change.manager);
      if (users.some(canAdminister)) return undefined; // another replica came first
      const admin = users.find((user) => user.role === 'admin' && user.enabled) ?? newAdmin(users);
      await this.users.save(change, [{ ...admin, passwordHash }]);

      const key = preset === undefined || hasTerminal ? newToken() : undefined;
      if (key) {
        const first = {
          id: randomUUID(),
          name: FIRST_KEY_NAME,
          ...traceOf(key),
          ownerId: admin.id,
          grant: GRANT_ALL,
        };
        await this.keys.save(change, [first]);
      }
      return { username: admin.username, password: preset === undefined ? password : undefined, key };
    });
  }
}

/** A member who happens to be called `admin` is not promoted. */
function newAdmin(users: User[]): Pick<User, 'id' | 'username' | 'role'> {
  const taken = new Set(users.map(({ username }) => username));
  let username = 'admin';
  for (let serial = 2; taken.has(username); serial++) username = `admin${serial}`;
  return { id: randomUUID(), username, role: 'admin' };
}
