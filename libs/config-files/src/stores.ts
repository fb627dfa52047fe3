import { Injectable } from '@nestjs/common';
import { KeysService, TeamsService, UsersService } from '@toolway/auth';
import type { Change } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import { GroupsService } from '@toolway/groups';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import type { EntityManager } from 'typeorm';
import { NOTHING_APPLIED, type AppliedContent } from './applied-content.ts';
import { AppliedFileEntity } from './applied-file.entity.ts';
import type { Stored } from './plan/plan-inputs.ts';
import type { Plan } from './plan/plan.ts';

/** Reads and writes all that a file can state. */
@Injectable()
export class Stores {
  constructor(
    private readonly secrets: Secrets,
    private readonly settings: SettingsService,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
    private readonly users: UsersService,
    private readonly teams: TeamsService,
    private readonly keys: KeysService,
  ) {}

  async load(manager: EntityManager): Promise<Stored> {
    return {
      servers: await this.servers.list(manager),
      groups: await this.groups.list(manager),
      users: await this.users.list(manager),
      teams: await this.teams.list(manager),
      keys: await this.keys.list(manager),
      settings: await this.settings.read(manager),
    };
  }

  /** Removals come first, as they free names. */
  async carryOut(change: Change, { servers, groups, users, teams, keys, settings }: Plan): Promise<void> {
    await this.keys.remove(change, keys.remove);
    await this.teams.remove(change, teams.remove);
    await this.users.remove(change, users.remove);
    await this.groups.remove(change, groups.remove);
    await this.servers.remove(change, servers.remove);
    await this.servers.save(change, servers.save);
    await this.groups.save(change, groups.save);
    await this.users.save(change, users.save);
    await this.teams.save(change, teams.save);
    await this.keys.save(change, keys.save);
    await this.settings.update(change, settings.patch);
  }

  /** The file that the hub follows, if there is one, and what it last said. */
  async followed(manager: EntityManager): Promise<{ path: string | undefined; content: AppliedContent }> {
    const row = await manager.findOneBy(AppliedFileEntity, { singleton: true });
    const content = row && (JSON.parse(this.secrets.open(row.content)) as AppliedContent);
    return { path: row?.path, content: { ...NOTHING_APPLIED, ...content } };
  }

  async follow(manager: EntityManager, path: string, applied: AppliedContent): Promise<void> {
    const content = this.secrets.seal(JSON.stringify(applied));
    await manager.upsert(AppliedFileEntity, { singleton: true, path, content }, ['singleton']);
  }
}
