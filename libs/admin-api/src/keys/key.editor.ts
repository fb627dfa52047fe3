import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { can, HubError, invalid, timeOrNull, type Account } from '@toolway/access';
import { KeysService, LastUses, newToken, traceOf, type Key } from '@toolway/auth';
import type { Change } from '@toolway/changes';
import type { JsonObject } from '@toolway/protocol';
import { checkConditions, pageOf, type Page, type Preconditions } from '@toolway/rest';
import type { Configuration } from '../editing/configuration.ts';
import { checkRoom, Editor, taken, type Order } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import { grantFormOf, grantOf } from '../editing/grant-form.ts';
import { quoted, type Names } from '../editing/names.ts';
import { answerTo } from '../editing/schemas.ts';
import { keyFormSchema, type KeyForm, type KeysQuery, type Rotation, type ShownKey } from './key.schema.ts';

const forbidden = (message: string): HubError => new HubError('forbidden', message);

const ownKeys = ({ keys }: Configuration, { userId }: Account): Names<Key> =>
  keys.where(({ ownerId }) => ownerId === userId);

/** What an account may name in a grant. To a member, what is not granted to them does not exist. */
function grantable({ groups, servers }: Configuration, account: Account, key?: Key) {
  const [own] = account.principal.grants;
  if (own.all || can(account, 'observe')) return { groups, servers };
  const grants = key ? [own, key.grant] : [own];
  const inGroups = groups.all.filter(({ id }) => own.groupIds.includes(id)).flatMap(({ members }) => members);
  const serverIds = new Set([...grants.flatMap((one) => one.serverIds), ...inGroups.map(({ serverId }) => serverId)]);
  return {
    groups: groups.where(({ id }) => grants.some(({ groupIds }) => groupIds.includes(id))),
    servers: servers.where(({ id }) => serverIds.has(id)),
  };
}

function ownerIdOf({ account, stored }: Edit, { owner }: KeyForm, before: Key | undefined): string | null {
  if (!can(account, 'manage')) {
    if (owner === undefined || owner === account.username || owner === account.userId) return account.userId;
    throw forbidden("Only an admin may make a service key, or another user's.");
  }
  if (before && owner === undefined) return before.ownerId;
  const ownerId = typeof owner === 'string' ? stored.users.idOf(owner, 'owner') : null;
  if (!before || ownerId === before.ownerId) return ownerId;
  throw invalid([{ field: 'owner', detail: 'cannot be changed, as the earlier owner has the token. Make a new key' }]);
}

const endOf = ({ expiresAt }: Pick<Key, 'expiresAt'>): number =>
  expiresAt === null ? Infinity : Date.parse(expiresAt);

/** An admin may have limited the key, or ended a token that has leaked, and its owner must not undo that. */
function checkOwnChange(form: KeyForm, before: Key | undefined, own: Names<Key>): void {
  if (!isDeepStrictEqual(form.limits, before?.limits ?? {}))
    throw forbidden("Only an admin may change a key's limits.");
  if (!before) checkRoom(own);
  else if ((form.enabled && !before.enabled) || endOf(form) > endOf(before)) {
    throw forbidden('Only an admin may enable a key again, or put off its expiry. Make a new key.');
  }
}

@Injectable()
export class KeyEditor extends Editor<Key, KeyForm> {
  constructor(
    edits: Edits,
    private readonly keys: KeysService,
    private readonly lastUses: LastUses,
  ) {
    super(edits, keyFormSchema);
  }

  async list(account: Account, { owner, state, ...query }: KeysQuery): Promise<Page<ShownKey>> {
    const uses = await this.lastUses.read();
    const { roster, users } = this.edits.current;
    const ownerId = owner === undefined ? undefined : (users.find(owner)?.id ?? '');
    const found = this.visibleTo(account).all.filter(
      (key) => (ownerId ?? key.ownerId) === key.ownerId && (state === undefined || roster.stateOf(key) === state),
    );
    const ownerOf = (key: Key): string => roster.user(key.ownerId)?.username ?? '';
    return pageOf(found, query, {
      orders: {
        name: ({ name }) => name,
        owner: ownerOf,
        expiresAt: ({ expiresAt }) => expiresAt ?? 'never',
        lastUsedAt: ({ id }) => uses.get(id) ?? 0,
      },
      idOf: ({ id }) => id,
      textOf: (key) => `${key.name} ${ownerOf(key)} ${key.tokenPrefix ?? ''}`,
      show: (key) => this.show(key, uses),
    });
  }

  async get(account: Account, ref: string): Promise<ShownKey> {
    const key = this.visibleTo(account).get(ref);
    return this.show(key, await this.lastUses.read(key.id));
  }

  async write(account: Account, order: Order) {
    const saved = await this.apply(account, order);
    return answerTo(saved, { ...(await this.get(account, saved.id)), token: saved.token });
  }

  /** The key keeps its id, and so its sessions, limits and history. */
  async rotate(account: Account, ref: string, { overlapMs }: Rotation, conditions: Preconditions): Promise<ShownKey> {
    const token = newToken();
    const id = await this.edits.write(account, async ({ change, stored }) => {
      const key = this.editableIn(stored, account).get(ref);
      checkConditions(conditions, this.edits.etagOf(key), `The key ${quoted(ref)}`);
      if (endOf(key) <= Date.now())
        throw new HubError('wrong_state', `The key ${quoted(ref)} has expired, and a new token would too.`);
      const expiresAt = new Date(Date.now() + overlapMs).toISOString();
      const rotation: Change = { ...change, audit: (facts) => change.audit({ ...facts, action: 'key.rotate' }) };
      await this.keys.save(rotation, [
        { ...key, ...traceOf(token), previous: { tokenHash: key.tokenHash, expiresAt } },
      ]);
      return key.id;
    });
    return { ...(await this.get(account, id)), token };
  }

  protected editableIn(configuration: Configuration, account: Account): Names<Key> {
    if (can(account, 'manage')) return configuration.keys;
    if (configuration.roster.user(account.userId)?.role !== 'admin') return ownKeys(configuration, account);
    throw forbidden("An admin's keys reach everything, so a token of a lesser role may not manage them.");
  }

  /** A name is its owner's to choose, so it must not lead an admin's script to another's key. */
  protected override replacedBy(edit: Edit, ref: string, body: JsonObject): Key | undefined {
    const keys = this.editableIn(edit.stored, edit.account);
    const ownerId = ownerIdOf(edit, body as KeyForm, undefined);
    return keys.where((key) => key.id === ref || key.ownerId === ownerId).find(ref);
  }

  protected formOf({ name, enabled, expiresAt, limits, ownerId, grant }: Key, configuration: Configuration) {
    const owner = configuration.roster.user(ownerId)?.username ?? null;
    return { name, enabled, expiresAt, limits, owner, grant: grantFormOf(grant, configuration) };
  }

  protected async save(edit: Edit, id: string, form: KeyForm, before?: Key): Promise<string | undefined> {
    const { account, change, stored } = edit;
    const { name, enabled, expiresAt, limits } = form;
    const ownerId = ownerIdOf(edit, form, before);
    if (name !== before?.name && stored.keys.named(name).some((key) => key.ownerId === ownerId))
      throw taken('key', name);
    if (expiresAt !== null && expiresAt !== before?.expiresAt && Date.parse(expiresAt) <= Date.now()) {
      throw invalid([{ field: 'expiresAt', detail: 'is in the past' }]);
    }
    if (!can(account, 'manage')) checkOwnChange(form, before, ownKeys(stored, account));
    const grant = grantOf(form.grant, grantable(stored, account, before));
    const token = newToken();
    await this.keys.save(change, [
      { ...(before ?? traceOf(token)), id, name, enabled, expiresAt, limits, ownerId, grant },
    ]);
    return before ? undefined : token;
  }

  protected remove({ change }: Edit, key: Key): Promise<void> {
    return this.keys.remove(change, [key.id]);
  }

  private visibleTo(account: Account): Names<Key> {
    return can(account, 'audit') ? this.edits.current.keys : ownKeys(this.edits.current, account);
  }

  private show(key: Key, uses: ReadonlyMap<string, number>): ShownKey {
    const { current } = this.edits;
    const { previous, tokenPrefix } = key;
    return {
      ...this.stampOf(key),
      ...this.formOf(key, current),
      state: current.roster.stateOf(key),
      tokenPrefix,
      previousTokenExpiresAt: previous && Date.parse(previous.expiresAt) > Date.now() ? previous.expiresAt : null,
      lastUsedAt: timeOrNull(uses.get(key.id)),
    };
  }
}
