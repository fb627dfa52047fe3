import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { CallLog, CallTotals, MissedSearches } from '@toolway/activity';
import { LastUses, Throttle } from '@toolway/auth';
import { CatalogService, History } from '@toolway/catalog';
import { AuditTrail, ChangesService } from '@toolway/changes';
import { ConfigWatcher } from '@toolway/config-files';
import { Database, succeedsWithin } from '@toolway/database';
import { Quotas, Rates } from '@toolway/dispatch';
import { Environment, Logger } from '@toolway/environment';
import { Inbox, SessionKeeper } from '@toolway/mcp-transport';
import { Chores, Membership } from '@toolway/replicas';
import { Indexing } from '@toolway/search';
import { SettingsService } from '@toolway/settings';
import { Supervisor } from '@toolway/supervision';
import { ProcessLedger } from '@toolway/upstreams';
import { Connections } from './connections.ts';

const LAST_WRITES_MS = 3000;
const LAST_BYTES_MS = 1000;

/** The order in which the parts of the hub start and stop. */
@Injectable()
export class LifeCycle {
  private state: 'starting' | 'ready' | 'stopping' = 'starting';
  private isRunning = false;

  constructor(
    private readonly environment: Environment,
    private readonly connections: Connections,
    private readonly database: Database,
    private readonly changes: ChangesService,
    private readonly settings: SettingsService,
    private readonly logger: Logger,
    private readonly catalog: CatalogService,
    private readonly history: History,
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
    private readonly rates: Rates,
    private readonly throttle: Throttle,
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
    await Promise.all([this.quotas.load(), this.rates.load(), this.throttle.load()]);
  }

  /** To be called in the turn in which the port opens, since a proxy sends calls without asking for readiness. */
  run(): void {
    this.supervisor.start();
    this.indexing.start();
    this.history.start();
    this.sessionKeeper.start();
    this.chores.start();
    this.watcher.start();
    this.isRunning = true;
  }

  declareReady(): void {
    this.state = 'ready';
  }

  checkReady(): void {
    if (this.state !== 'ready') throw new HubError('not_ready', `The hub is ${this.state}.`);
    // It would go on admitting keys that have been revoked since.
    if (this.changes.fault !== undefined) {
      throw new HubError('not_ready', 'The hub cannot follow the configuration. Its log has the cause.');
    }
  }

  async stop(): Promise<void> {
    if (!this.isRunning) return this.membership.leave();
    this.isRunning = false;
    const delayMs = this.state === 'ready' ? this.environment.shutdownDelayMs : 0;
    this.state = 'stopping';
    if (delayMs > 0) await sleep(delayMs);
    this.chores.stop();
    await this.membership.beginToLeave();
    await succeedsWithin(LAST_WRITES_MS, this.watcher.stop());
    await this.finishRequests();
    await Promise.all([this.sessionKeeper.stop(), this.supervisor.stop(), this.indexing.stop(), this.storeRecords()]);
    await Promise.all([this.catalog.stop(), succeedsWithin(LAST_WRITES_MS, this.history.stop())]);
    await this.membership.leave();
    await this.connections.answered(performance.now() + LAST_BYTES_MS);
  }

  private async finishRequests(): Promise<void> {
    const deadline = performance.now() + this.settings.current['calls.shutdownGraceMs'];
    // A hub that can have no replica keeps its port, where the answers to its open calls' questions arrive.
    if (this.database.kind === 'server') await this.connections.handOver(deadline);
    await this.inbox.drain(Math.max(0, deadline - performance.now()));
    await this.connections.answered(deadline);
  }

  private async storeRecords(): Promise<void> {
    await this.callLog.stop();
    const buffers = [this.totals, this.missedSearches, this.quotas, this.lastUses, this.trail];
    await succeedsWithin(LAST_WRITES_MS, Promise.all(buffers.map((buffer) => buffer.flush())));
    if (!this.database.isAvailable)
      this.logger.warn('The database is away, so the refusals and statistics since then are lost');
  }
}
