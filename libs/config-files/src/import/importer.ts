import { Injectable } from '@nestjs/common';
import { HubError, invalid, type Actor } from '@toolway/access';
import { KeysService } from '@toolway/auth';
import { ChangesService, type Change } from '@toolway/changes';
import { Environment } from '@toolway/environment';
import { NOTHING_APPLIED } from '../applied-content.ts';
import { NOTHING_DECLARED } from '../declarations.ts';
import { Findings } from '../findings.ts';
import { causeOf, parseConfig, type ConfigContent } from '../parse-config.ts';
import { revokedTokens } from '../plan/keys.ts';
import { leavesNoAdmin, plan } from '../plan/plan.ts';
import { Stores } from '../stores.ts';
import { completeServers } from './complete-servers.ts';
import type { ImportRequest, ImportResult } from './import.schema.ts';
import { outline } from './outline.ts';
import { selectSettings } from './select-settings.ts';
import { select } from './select.ts';
import { shareServers } from './share-servers.ts';

/** Takes in a text once. It deletes nothing, and what it adds is the hub's own from then on, as if made by hand. */
@Injectable()
export class Importer {
  constructor(
    private readonly changes: ChangesService,
    private readonly stores: Stores,
    private readonly keys: KeysService,
    private readonly environment: Environment,
  ) {}

  import(actor: Actor, request: ImportRequest): Promise<ImportResult> {
    const content = this.read(request);
    return this.changes.write(actor, (change) => this.carryOut(change, content, request));
  }

  preview(actor: Actor, request: ImportRequest): Promise<ImportResult> {
    const content = this.read(request);
    return this.changes.rehearse(actor, (change) => this.carryOut(change, content, request));
  }

  private read({ text, dialect, serverName }: ImportRequest): ConfigContent {
    try {
      return parseConfig(text, { variables: this.environment.variables, dialect, serverName });
    } catch (error) {
      throw invalid([{ field: 'text', detail: causeOf(error) }]);
    }
  }

  private async carryOut(change: Change, content: ConfigContent, request: ImportRequest): Promise<ImportResult> {
    const stored = await this.stores.load(change.manager);
    const { path, content: followed } = await this.stores.followed(change.manager);
    const { selected, omitted } = select(content, stored, request);
    const { settings, omitted: unset } = selectSettings(
      request.only ? NOTHING_DECLARED : selected,
      stored,
      request.keepExisting,
    );
    const revoked = [
      ...revokedTokens({ previous: followed, stored }),
      ...(await this.keys.revokedAmong(
        change.manager,
        selected.keys.entries.map(({ key }) => key),
      )),
    ];
    const findings = new Findings(
      request.only ? content.findings.filter(({ kind }) => kind === 'note') : [...content.findings],
    );
    const planned = plan({
      declared: completeServers({ ...selected, settings }, request, findings),
      previous: { ...NOTHING_APPLIED, revokedTokens: revoked },
      stored,
      findings,
      replaces: selected.isExport,
    });
    if (leavesNoAdmin(planned, stored)) {
      throw new HubError('last_admin', 'The import would leave no admin who can sign in. Make another first.');
    }
    await this.stores.carryOut(change, planned);

    // An export restates what the file gave the hub, and so brings nothing of its own.
    if (path !== undefined && !selected.isExport) {
      const servers = shareServers(followed.servers, planned.servers.applied, selected, findings);
      const isChanged = servers.some((server, at) => server !== followed.servers[at]);
      if (isChanged) await this.stores.follow(change.manager, path, { ...followed, servers });
    }

    const refused = findings.all.flatMap(({ skipped, text }) => (skipped ? { ...skipped, reason: text } : []));
    const notes = findings.sentences('note');
    if (selected.databaseUrl) notes.push('smartRouting.dbUrl is not imported: a hub keeps the database that it has.');
    return {
      dialect: content.dialect,
      items: outline(planned, stored, [...omitted, ...unset, ...refused], this.environment.variables),
      problems: findings.sentences('problem'),
      notes,
    };
  }
}
