import { Injectable } from '@nestjs/common';
import { CallLog } from '@toolway/activity';
import { ChangesService } from '@toolway/changes';
import { ConfigWatcher } from '@toolway/config-files';
import { Database } from '@toolway/database';
import { VERSION } from '@toolway/environment';
import { SessionsService } from '@toolway/mcp-transport';
import { Errands, Replicas, type Errand, type Replica } from '@toolway/replicas';
import { bestOf, ReportsService, STATES, Supervisor, type State } from '@toolway/supervision';
import { ViewsService, WHOLE_HUB, type View } from '@toolway/view';
import { OBSERVER } from '../catalog/viewer.ts';
import { SearchIndexService } from '../settings/search-index.service.ts';
import type { HubStatus, ShownReplica } from './hub.schema.ts';

/** One replica's part of the status. */
interface Share {
  readonly revision: number;
  readonly states: Readonly<Record<string, State>>;
  readonly failingIds: readonly string[];
  /** Labels, since several replicas may hold one session. */
  readonly sessions: readonly string[];
  readonly callLog: HubStatus['callLog'];
}

/** By the id of the replica. */
export type Shares = ReadonlyMap<string, Share>;

/** The hub as a whole. */
@Injectable()
export class HubStatusService {
  private readonly toolCounts = new WeakMap<View, number>();
  private readonly elsewhere: Errand<null, Share>;

  constructor(
    private readonly changes: ChangesService,
    private readonly database: Database,
    private readonly replicas: Replicas,
    private readonly callLog: CallLog,
    private readonly supervisor: Supervisor,
    private readonly reports: ReportsService,
    private readonly views: ViewsService,
    private readonly sessions: SessionsService,
    private readonly index: SearchIndexService,
    private readonly watcher: ConfigWatcher,
    errands: Errands,
  ) {
    this.elsewhere = errands.define('hub.status', () => this.ownShare());
  }

  async status(): Promise<HubStatus> {
    return this.statusWith(await this.othersShares());
  }

  async othersShares(): Promise<Shares> {
    return new Map((await this.elsewhere.gather(null)).map(({ replica, result }) => [replica.id, result]));
  }

  statusWith(others: Shares): HubStatus {
    const { self, all } = this.replicas;
    const byReplica = new Map(others).set(self.id, this.ownShare());
    const shares = all.flatMap(({ id }) => byReplica.get(id) ?? []);
    const view = this.views.of(WHOLE_HUB, OBSERVER);
    const tools = this.toolCounts.get(view) ?? view.list('tools').length;
    this.toolCounts.set(view, tools);
    const servers = Object.fromEntries(STATES.map((state) => [state, 0])) as HubStatus['servers'];
    for (const id of view.snapshot.servers.keys()) servers[bestOf(shares.flatMap(({ states }) => states[id] ?? []))]++;
    const rows = (which: keyof Share['callLog']): number => shares.reduce((sum, one) => sum + one.callLog[which], 0);
    return {
      version: VERSION,
      replica: self.name,
      replicas: all.map((replica) => this.shown(replica, byReplica.get(replica.id))),
      startedAt: self.startedAt.toISOString(),
      database: this.database.kind,
      isDatabaseAvailable: this.database.isAvailable,
      callLog: { unwritten: rows('unwritten'), dropped: rows('dropped') },
      revision: this.changes.loadedRevision,
      servers,
      failingServers: new Set(shares.flatMap(({ failingIds }) => failingIds)).size,
      tools,
      clients: new Set(shares.flatMap(({ sessions }) => sessions)).size,
      index: this.index.status(),
      configFile: this.watcher.result ?? null,
    };
  }

  private ownShare(): Share {
    const ids = [...this.views.snapshot.servers.keys()];
    const { unwritten, dropped } = this.callLog.backlog;
    return {
      revision: this.changes.loadedRevision,
      states: Object.fromEntries(ids.map((id) => [id, this.supervisor.stateOf(id)])),
      failingIds: ids.filter((id) => this.reports.hasInstanceDown(id)),
      sessions: Array.from(this.sessions.all, ({ label }) => label),
      callLog: { unwritten, dropped },
    };
  }

  private shown({ id, name, version, startedAt, isLeaving }: Replica, share: Share | undefined): ShownReplica {
    return {
      name,
      version,
      startedAt: startedAt.toISOString(),
      state: isLeaving ? 'stopping' : share ? 'running' : 'silent',
      isLeader: id === this.replicas.leader.id,
      revision: share?.revision ?? 0,
      clients: share?.sessions.length ?? 0,
      failingServers: share?.failingIds.length ?? 0,
    };
  }
}
