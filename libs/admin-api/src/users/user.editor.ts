import { Injectable } from '@nestjs/common';
import { HubError, invalid, timeOrNull, type Account } from '@toolway/access';
import {
  ApiTokensService,
  canAdminister,
  KeysService,
  LastUses,
  Passwords,
  TeamsService,
  UsersService,
  type User,
} from '@toolway/auth';
import { pageOf, type Page } from '@toolway/rest';
import type { Configuration } from '../editing/configuration.ts';
import { Editor, type Order, type Saved } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import { grantFormOf, grantOf } from '../editing/grant-form.ts';
import { quoted, type Names } from '../editing/names.ts';
import { answerTo } from '../editing/schemas.ts';
import { userFormSchema, type ShownUser, type UserForm, type UsersQuery } from './user.schema.ts';

function checkAdminRemains({ users }: Configuration, before: User | undefined, after: User | undefined): void {
  if (!before || !canAdminister(before) || (after && canAdminister(after))) return;
  if (users.all.some((user) => user !== before && canAdminister(user))) return;
  const message = `${quoted(before.username)} is the last admin who can sign in. Make another first.`;
  throw new HubError('last_admin', message);
}

/** In the forms that reach `save`, `password` holds the hash: that is too slow to make inside a transaction. */
@Injectable()
export class UserEditor extends Editor<User, UserForm> {
  protected override readonly nameField = 'username';

  constructor(
    edits: Edits,
    private readonly users: UsersService,
    private readonly teams: TeamsService,
    private readonly keys: KeysService,
    private readonly apiTokens: ApiTokensService,
    private readonly passwords: Passwords,
    private readonly lastUses: LastUses,
  ) {
    super(edits, userFormSchema);
  }

  async list({ role, enabled, team, ...query }: UsersQuery): Promise<Page<ShownUser>> {
    const uses = await this.lastUses.read();
    const { users, teams } = this.edits.current;
    const memberIds = team === undefined ? undefined : new Set(teams.find(team)?.memberIds);
    const found = users.all.filter(
      (user) =>
        (role ?? user.role) === user.role &&
        (enabled ?? user.enabled) === user.enabled &&
        (memberIds?.has(user.id) ?? true),
    );
    return pageOf(found, query, {
      orders: {
        username: (user) => user.username,
        role: (user) => user.role,
        lastSignInAt: ({ id }) => uses.get(id) ?? 0,
      },
      idOf: ({ id }) => id,
      textOf: ({ username, email }) => `${username} ${email ?? ''}`,
      show: (user) => this.show(user, uses),
    });
  }

  async get(ref: string): Promise<ShownUser> {
    const user = this.edits.current.users.get(ref);
    return this.show(user, await this.lastUses.read(user.id));
  }

  async write(account: Account, order: Order) {
    const saved = await this.apply(account, order);
    return answerTo(saved, await this.get(saved.id));
  }

  override async apply(account: Account, order: Order): Promise<Saved> {
    return super.apply(account, await this.withHash(order));
  }

  async withHash(order: Order): Promise<Order> {
    if (order.verb === 'delete') return order;
    const { password } = order.body;
    if (password === null)
      throw invalid([{ field: 'password', detail: 'cannot be removed. Disable the user instead' }]);
    if (typeof password !== 'string') return order;
    const stored = order.verb === 'create' ? undefined : this.edits.current.users.find(order.ref)?.passwordHash;
    // A script that sends the same again must not end the user's sign-ins.
    const isSame = stored && (await this.passwords.matches(password, stored));
    return { ...order, body: { ...order.body, password: isSame ? stored : await this.passwords.hash(password) } };
  }

  /** A script that knows nothing of identities must not unlink one, or that person would come back as a new user. */
  override carryOut(edit: Edit, order: Order): Promise<Saved> {
    if (order.verb !== 'put' || order.body.identity !== undefined) return super.carryOut(edit, order);
    return super.carryOut(edit, {
      ...order,
      body: { ...order.body, identity: edit.stored.users.find(order.ref)?.identity },
    });
  }

  protected editableIn({ users }: Configuration): Names<User> {
    return users;
  }

  protected formOf({ id, passwordHash, grant, ...fields }: User, configuration: Configuration): UserForm {
    return { ...fields, grant: grantFormOf(grant, configuration) };
  }

  protected async save({ change, stored }: Edit, id: string, form: UserForm, before?: User): Promise<undefined> {
    const { password, identity = null, grant, ...fields } = form;
    const user = {
      ...fields,
      identity,
      id,
      passwordHash: password ?? before?.passwordHash ?? null,
      grant: grantOf(grant, stored),
    };
    checkAdminRemains(stored, before, user);
    await this.users.save(change, [user]);
  }

  protected async remove({ change, stored }: Edit, user: User): Promise<void> {
    checkAdminRemains(stored, user, undefined);
    const owned = (all: readonly { id: string; ownerId: string | null }[]): string[] =>
      all.flatMap(({ id, ownerId }) => (ownerId === user.id ? id : []));
    const teams = stored.roster.teamsOf(user.id);
    await this.keys.remove(change, owned(stored.keys.all));
    await this.apiTokens.remove(change, owned(stored.apiTokens.all));
    await this.teams.save(
      change,
      teams.map((team) => ({ ...team, memberIds: team.memberIds.filter((id) => id !== user.id) })),
    );
    await this.users.remove(change, [user.id]);
  }

  private show(user: User, uses: ReadonlyMap<string, number>): ShownUser {
    const { current } = this.edits;
    return {
      ...this.stampOf(user),
      ...this.formOf(user, current),
      identity: user.identity,
      hasPassword: user.passwordHash !== null,
      teams: current.roster.teamsOf(user.id).map(({ name }) => name),
      lastSignInAt: timeOrNull(uses.get(user.id)),
    };
  }
}
