import { Injectable } from '@nestjs/common';
import { KeysService, UsersService } from '@toolway/auth';
import { ChangesService, type Change } from '@toolway/changes';
import { Database, Secrets } from '@toolway/database';
import { GroupsService } from '@toolway/groups';
import { ServersService } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { handedOver, NOTHING_APPLIED, type AppliedContent } from './applied-content.ts';
import { AppliedFileEntity } from './applied-file.entity.ts';
import { Findings } from './findings.ts';
import { leftoverNotes } from './leftovers.ts';
import { plan, type Plan, type Stored } from './plan.ts';
import type { ConfigContent, ConfigFile } from './read-config-file.ts';

const VERSIONS_REMEMBERED = 1000;

export interface ApplyResult {
  path: string;
  /** Whether the file is in force, apart from the entries that `problems` names. */
  applied: boolean;
  problems: string[];
  notes: string[];
}

@Injectable()
export class ConfigFilesService {
  constructor(
    private readonly changes: ChangesService,
    private readonly database: Database,
    private readonly secrets: Secrets,
    private readonly settings: SettingsService,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
    private readonly users: UsersService,
    private readonly keys: KeysService,
  ) {}

  /** Applies, as one change, what differs from the content that was applied last. */
  async apply({ path, named, error, content }: ConfigFile): Promise<ApplyResult> {
    const refused = (why: string): ApplyResult => ({ path, applied: false, problems: [why], notes: [] });
    if (!content) return refused(error ?? `${path} has not been read.`);

    return this.changes.write({ kind: 'file', name: path }, async (change) => {
      const row = await change.manager.findOneBy(AppliedFileEntity, { singleton: true });
      const last = { ...NOTHING_APPLIED, ...(row && (JSON.parse(this.secrets.open(row.content)) as AppliedContent)) };
      const isOtherFile = row !== null && row.path !== path && !last.paths.includes(path);
      if (isOtherFile && !named) {
        return refused(`${path} was not applied, as this hub follows ${row.path}. To switch, name it with --config.`);
      }
      // With no replicas, an earlier version can only be an edit that was undone.
      const hasReplicas = this.database.kind !== 'embedded';
      if (hasReplicas && last.superseded.includes(content.fingerprint)) {
        return refused(
          `${path} was not applied, as a later version has replaced this one. To go back to it, edit it in any way; a comment is enough.`,
        );
      }

      const findings = new Findings([...content.findings]);
      const isHandover = isOtherFile && content.fingerprint !== last.fingerprint;
      const previous = isHandover ? handedOver(last, row.path, content.declarations.settings.values) : last;
      const planned = plan({ declared: content.declarations, previous, stored: await this.load(change), findings });
      await this.carryOut(change, planned);
      const paths = hasReplicas && !isHandover ? [...new Set([...last.paths, path])] : [path];
      await this.remember(change, path, content, { ...last, paths }, planned);
      const notes = [
        ...findings.sentences('note'),
        ...leftoverNotes(planned, await this.settings.read(change.manager)),
      ];
      return { path, applied: true, problems: findings.sentences('problem'), notes };
    });
  }

  private async load({ manager }: Change): Promise<Stored> {
    return {
      servers: await this.servers.list(manager),
      groups: await this.groups.list(manager),
      users: await this.users.list(manager),
      keys: await this.keys.list(manager),
    };
  }

  /** Removals come first, as they free names. */
  private async carryOut(change: Change, { servers, groups, users, keys, settings }: Plan): Promise<void> {
    await this.keys.remove(change, keys.remove);
    await this.users.remove(change, users.remove);
    await this.groups.remove(change, groups.remove);
    await this.servers.remove(change, servers.remove);
    await this.servers.save(change, servers.save);
    await this.groups.save(change, groups.save);
    await this.users.save(change, users.save);
    await this.keys.save(change, keys.save);
    await this.settings.update(change, settings.patch);
  }

  private async remember(
    { manager }: Change,
    path: string,
    { fingerprint }: ConfigContent,
    last: AppliedContent,
    planned: Plan,
  ): Promise<void> {
    const versions = [...last.superseded, last.fingerprint].filter((one) => one && one !== fingerprint);
    const applied: AppliedContent = {
      fingerprint,
      superseded: versions.slice(-VERSIONS_REMEMBERED),
      paths: last.paths,
      revokedTokens: planned.revokedTokens,
      servers: planned.servers.applied,
      groups: planned.groups.applied,
      users: planned.users.applied,
      keys: planned.keys.applied,
      settings: planned.settings.applied,
      inheritedSettings: planned.settings.inherited,
    };
    const content = this.secrets.seal(JSON.stringify(applied));
    await manager.upsert(AppliedFileEntity, { singleton: true, path, content }, ['singleton']);
  }
}
