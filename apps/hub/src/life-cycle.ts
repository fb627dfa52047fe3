import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { CallLog, CallTotals, MissedSearches } from '@toolway/activity';
import { LastUses } from '@toolway/auth';
import { CatalogService } from '@toolway/catalog';
import { AuditTrail, ChangesService } from '@toolway/changes';
import { ConfigWatcher } from '@toolway/config-files';
import { Database, succeedsWithin } from '@toolway/database';
import { Quotas } from '@toolway/dispatch';
import { Inbox, SessionKeeper } from '@toolway/mcp-transport';
import { Chores, Membership } from '@toolway/replicas';
import { Indexing } from '@toolway/search';
import { SettingsService } from '@toolway/settings';
import { Supervisor } from '@toolway/supervision';
import { ProcessLedger } from '@toolway/upstreams';

const LAST_WRITES_MS = 3000;

/** The order in which the parts of the hub start and stop. */
@Injectable()
export class LifeCycle {
  private state: 'starting' | 'running' | 'stopping' = 'starting';

  constructor(
    private readonly database: Database,
    private readonly changes: ChangesService,
    private readonly settings: SettingsService,
    private readonly catalog: CatalogService,
    private readonly ledger: ProcessLedger,
    private readonly supervisor: Supervisor,
    private readonly indexing: Indexing,
    private readonly inbox: Inbox,
    private readonly sessionKeeper: SessionKeeper,
    private readonly callLog: CallLog,
    private readonly membership: Membership,
    private readonly chores: Chores,
    private readonly totals: CallTotals,
    private readonly missedSearches: MissedSearches,
    private readonly quotas: Quotas,
    private readonly lastUses: LastUses,
    private readonly trail: AuditTrail,
    private readonly watcher: ConfigWatcher,
  ) {}

  /** Reads what is stored. No server is launched yet, so a start that fails after this leaves no child. */
  async load(): Promise<void> {
    // What a killed hub has left may hold ports and locks that the servers need.
    await this.ledger.open();
    await this.changes.start();
    await this.catalog.start();
    await this.membership.join();
    await this.quotas.load();
  }

  run(): void {
    this.supervisor.start();
    this.indexing.start();
    this.sessionKeeper.start();

    this.chores.start();
    this.watcher.start();
    this.state = 'running';
  }

  async checkReady(): Promise<void> {
    if (this.state !== 'running') throw new HubError('not_ready', `The hub is ${this.state}.`);
    if (!(await this.database.isReachable())) throw new HubError('not_ready', 'The database does not answer.');
  }

  async stop(): Promise<void> {
    if (this.state !== 'running') return this.membership.leave();
    this.state = 'stopping';
    this.chores.stop();
    await this.membership.beginToLeave();
    await succeedsWithin(LAST_WRITES_MS, this.watcher.stop());
    await this.inbox.drain(this.settings.current['calls.shutdownGraceMs']);
    await Promise.all([this.sessionKeeper.stop(), this.supervisor.stop(), this.indexing.stop(), this.storeRecords()]);
    await this.catalog.stop();
    await this.membership.leave();
  }

  private async storeRecords(): Promise<void> {
    await this.callLog.stop();
    const buffers = [this.totals, this.missedSearches, this.quotas, this.lastUses, this.trail];
    await succeedsWithin(LAST_WRITES_MS, Promise.all(buffers.map((buffer) => buffer.flush())));
  }
}
