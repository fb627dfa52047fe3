import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { HubError, type Actor } from '@toolway/access';
import { RosterService } from '@toolway/auth';
import { ChangesService, type Change, type Tracked } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { ServerEntity, ServersService, type Server } from '@toolway/servers';
import { DataSource, IsNull } from 'typeorm';
import type { Grant, GrantStore } from '../upstream/grant.ts';
import { CredentialEntity } from './credential.entity.ts';
import { destinationOf, lacksValues, NO_VALUES, type Credential, type Values } from './credential.ts';

const HUB: Actor = { kind: 'system', name: 'token refresh' };

/** By server id, then by user id. */
type Index = Map<string, Map<string | null, Credential>>;

/** Credentials are configuration: a call finds its own in memory, and one that is removed is gone at once. */
@Injectable()
export class Credentials {
  private readonly tracked: Tracked<Index>;
  private readonly opened = new WeakMap<Credential, Values>();

  private readonly destinations = new WeakMap<Server, string>();

  constructor(
    private readonly changes: ChangesService,
    private readonly dataSource: DataSource,
    private readonly secrets: Secrets,
    private readonly servers: ServersService,
    private readonly roster: RosterService,
    private readonly environment: Environment,
  ) {
    this.tracked = changes.track<Index>(new Map(), async (manager) => {
      const index: Index = new Map();
      for (const row of await manager.find(CredentialEntity)) {
        index.set(row.serverId, (index.get(row.serverId) ?? new Map<string | null, Credential>()).set(row.userId, row));
      }
      return index;
    });
  }

  destinationOf(server: Server): string {
    const destination = this.destinations.get(server) ?? destinationOf(server, this.environment.variables);
    this.destinations.set(server, destination);
    return destination;
  }

  /** Those of a server's users, wherever they were meant to go. */
  allOf(serverId: string): (Credential & { userId: string })[] {
    const all = [...(this.tracked.current.get(serverId)?.values() ?? [])];
    return all.filter((one): one is Credential & { userId: string } => one.userId !== null);
  }

  /** The one that was given for the server where it is now. `userId` is null for the hub's own. */
  find(server: Server, userId: string | null): Credential | undefined {
    const found = this.tracked.current.get(server.id)?.get(userId);
    return found?.destination === this.destinationOf(server) ? found : undefined;
  }

  /** A user's, if it has all that the server demands of them. */
  complete(server: Server, userId: string): Credential | undefined {
    const { perUser } = server;
    const found = this.find(server, userId);
    if (!perUser || !found || !this.roster.current.user(userId)?.enabled) return undefined;
    return (perUser.oauth && !found.grantId) || lacksValues(perUser, this.valuesOf(found)) ? undefined : found;
  }

  valuesOf(credential: Credential): Values {
    let values = this.opened.get(credential);
    if (!values)
      this.opened.set(credential, (values = JSON.parse(this.secrets.open(credential.sealedValues)) as Values));
    return values;
  }

  setValues(actor: Actor, server: Server, userId: string, update: (stored: Values) => Values): Promise<void> {
    return this.changes.write(actor, async (change) => {
      const row = await this.rowFor(change, server, userId);
      const values = update(this.valuesOf(row));
      // It would start the user's copy anew on every replica.
      if (this.find(server, userId) && isDeepStrictEqual(values, this.valuesOf(row))) return;
      await change.manager.save(CredentialEntity, { ...row, sealedValues: this.sealed(values) });
      this.audit(change, 'update', row, { headers: Object.keys(values.headers), env: Object.keys(values.env) });
    });
  }

  setGrant(actor: Actor, server: Server, userId: string | null, grant: Grant): Promise<void> {
    return this.changes.write(actor, async (change) => {
      const row = await this.rowFor(change, server, userId);
      await change.manager.save(CredentialEntity, { ...row, grantId: randomUUID(), sealedGrant: this.sealed(grant) });
      this.audit(change, 'sign-in', row, { issuer: grant.authority.issuer, scope: grant.scope });
    });
  }

  /** Resolves with whether there was one. */
  remove(actor: Actor, serverId: string, userId: string | null): Promise<boolean> {
    return this.changes.write(actor, async (change) => {
      const row = await change.manager.findOneBy(CredentialEntity, { serverId, userId: userId ?? IsNull() });
      if (!row) return false;
      await change.manager.delete(CredentialEntity, row.id);
      this.audit(change, 'delete', row, {});
      return true;
    });
  }

  /** Of one sign-in. Once another has replaced that, it reads and writes nothing. */
  grantStore(grantId: string): GrantStore {
    const rows = this.dataSource.getRepository(CredentialEntity);
    return {
      read: async () => {
        const row = await rows.findOne({ where: { grantId }, select: { id: true, sealedGrant: true } });
        return row?.sealedGrant ? (JSON.parse(this.secrets.open(row.sealedGrant)) as Grant) : undefined;
      },
      write: async (grant) => {
        await rows.update({ grantId }, { sealedGrant: this.sealed(grant) });
      },
      end: (cause) =>
        this.changes.write(HUB, async (change) => {
          const row = await change.manager.findOneBy(CredentialEntity, { grantId });
          if (!row) return;
          await change.manager.update(CredentialEntity, row.id, { grantId: null, sealedGrant: null });
          this.audit(change, 'expire', row, { cause });
        }),
    };
  }

  /** Nothing that was given for another destination is carried over. */
  private async rowFor({ manager }: Change, server: Server, userId: string | null): Promise<Credential> {
    const { id: serverId } = server;
    if (!(await manager.existsBy(ServerEntity, { id: serverId })))
      throw new HubError('not_found', 'The server has been deleted.');
    const stored: Credential | null = await manager.findOneBy(CredentialEntity, {
      serverId,
      userId: userId ?? IsNull(),
    });
    const destination = this.destinationOf(server);
    const blank = {
      id: stored?.id ?? randomUUID(),
      sealedValues: this.sealed(NO_VALUES),
      grantId: null,
      sealedGrant: null,
    };
    return {
      ...(stored?.destination === destination ? stored : blank),
      serverId,
      userId,
      destination,
      changedAt: new Date(),
    };
  }

  private sealed(value: object): string {
    return this.secrets.seal(JSON.stringify(value));
  }

  private audit(change: Change, verb: string, { serverId, userId }: Credential, facts: object): void {
    const targetName = this.servers.current.find(({ id }) => id === serverId)?.name ?? '';
    const after = { user: this.roster.current.user(userId)?.username, ...facts };
    change.audit({ action: `connection.${verb}`, targetId: serverId, targetName, before: null, after });
  }
}
