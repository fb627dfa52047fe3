import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Database } from '@toolway/database';
import { handedOver, type AppliedContent } from './applied-content.ts';
import { Findings } from './findings.ts';
import { FollowedFile } from './followed-file.ts';
import { leftoverNotes } from './plan/leftovers.ts';
import { leavesNoAdmin, plan, type Plan } from './plan/plan.ts';
import type { ConfigFile } from './read-config-file.ts';
import { Stores } from './stores.ts';

const NO_ADMIN = 'No admin can sign in any more. The next start sets one up, and the toolway command still works.';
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
    private readonly stores: Stores,
    private readonly followed: FollowedFile,
  ) {}

  /**
   * Applies, as one change, what differs from the content that was applied last. `savedOver` is the fingerprint of
   * the version that this replica saw in the file before.
   */
  async apply({ path, named, error, content }: ConfigFile, savedOver?: string): Promise<ApplyResult> {
    const refused = (why: string): ApplyResult => ({ path, applied: false, problems: [why], notes: [] });
    if (!content) return refused(`${error ?? `${path} has not been read.`} Nothing was changed.`);

    const result = await this.changes.write({ kind: 'file', name: path }, async (change) => {
      const { path: followed = path, content: last } = await this.stores.followed(change.manager);
      const isOtherFile = followed !== path && !last.paths.includes(path);
      if (isOtherFile && !named) {
        return refused(`${path} was not applied, as this hub follows ${followed}. To switch, name it with --config.`);
      }
      // An earlier version is an edit that was undone, unless it may be the copy of a replica that is behind.
      const hasReplicas = this.database.kind !== 'embedded';
      if (hasReplicas && savedOver !== last.fingerprint && last.superseded.includes(content.fingerprint)) {
        return refused(
          `${path} was not applied, as a later version has replaced this one. To go back to it, edit it in any way; a comment is enough.`,
        );
      }

      const findings = new Findings([...content.findings]);
      const isHandover = isOtherFile && content.fingerprint !== last.fingerprint;
      const previous = isHandover ? handedOver(last, followed, content.declarations.settings.values) : last;
      const stored = await this.stores.load(change.manager);
      const planned = plan({ declared: content.declarations, previous, stored, findings });
      await this.stores.carryOut(change, planned);
      const paths = hasReplicas && !isHandover ? [...new Set([...last.paths, path])] : [path];
      await this.stores.follow(change.manager, path, successorOf({ ...last, paths }, content.fingerprint, planned));
      const notes = [...findings.sentences('note'), ...leftoverNotes(planned, stored.settings)];
      if (leavesNoAdmin(planned, stored)) notes.push(NO_ADMIN);
      return { path, applied: true, problems: findings.sentences('problem'), notes };
    });
    await this.followed.refresh();
    return result;
  }
}

function successorOf(last: AppliedContent, fingerprint: string, planned: Plan): AppliedContent {
  const versions = [...last.superseded, last.fingerprint].filter((one) => one && one !== fingerprint);
  return {
    fingerprint,
    superseded: versions.slice(-VERSIONS_REMEMBERED),
    paths: last.paths,
    revokedTokens: planned.revokedTokens,
    servers: planned.servers.applied,
    groups: planned.groups.applied,
    users: planned.users.applied,
    teams: planned.teams.applied,
    keys: planned.keys.applied,
    settings: planned.settings.applied,
    inheritedSettings: planned.settings.inherited,
  };
}
