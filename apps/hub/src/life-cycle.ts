import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { CallLog, Retention } from '@toolway/activity';
import { CatalogService } from '@toolway/catalog';
import { ChangesService } from '@toolway/changes';
import { Database } from '@toolway/database';
import { Inbox, SessionKeeper } from '@toolway/mcp-transport';
import { Indexing } from '@toolway/search';
import { SettingsService } from '@toolway/settings';
import { Supervisor } from '@toolway/supervision';
import { ProcessLedger } from '@toolway/upstreams';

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
    private readonly retention: Retention,
  ) {}

  /** Reads what is stored. No server is launched yet, so a start that fails after this leaves no child. */
  async load(): Promise<void> {
    // What a killed hub has left may hold ports and locks that the servers need.
    await this.ledger.open();
    await this.changes.start();
    await this.catalog.start();
  }

  run(): void {
    this.supervisor.start();
    this.indexing.start();
    this.sessionKeeper.start();
    this.retention.start();
    this.state = 'running';
  }

  async checkReady(): Promise<void> {
    if (this.state !== 'running') throw new HubError('not_ready', `The hub is ${this.state}.`);
    if (!(await this.database.isReachable())) throw new HubError('not_ready', 'The database does not answer.');
  }

  async stop(): Promise<void> {
    if (this.state !== 'running') return;
    this.state = 'stopping';
    this.retention.stop();
    await this.inbox.drain(this.settings.current['calls.shutdownGraceMs']);
    await Promise.all([this.sessionKeeper.stop(), this.supervisor.stop(), this.indexing.stop(), this.callLog.flush()]);
    await this.catalog.stop();
  }
}
