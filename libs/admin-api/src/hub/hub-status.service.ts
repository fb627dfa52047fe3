import { Injectable } from '@nestjs/common';
import { CallLog } from '@toolway/activity';
import { ChangesService } from '@toolway/changes';
import { ConfigWatcher } from '@toolway/config-files';
import { Database } from '@toolway/database';
import { Logger, VERSION, type TailLine } from '@toolway/environment';
import { SessionsService } from '@toolway/mcp-transport';
import { Replicas } from '@toolway/replicas';
import { pageOf, type Page } from '@toolway/rest';
import { ReportsService, STATES, Supervisor } from '@toolway/supervision';
import { ViewsService, WHOLE_HUB, type View } from '@toolway/view';
import { OBSERVER } from '../catalog/viewer.ts';
import { SearchIndexService } from '../settings/search-index.service.ts';
import { LEVELS, type HubLogLine, type HubLogQuery, type HubStatus } from './hub.schema.ts';

export function hubLogLineOf({ serial, json }: TailLine): HubLogLine {
  const {
    time,
    level,
    msg = '',
    replica,
    ...fields
  } = JSON.parse(json) as { time: string; level: HubLogLine['level']; msg?: string; replica: string };
  return { serial, at: time, level, message: msg, fields };
}

/** This replica as a whole. */
@Injectable()
export class HubStatusService {
  private readonly startedAt = new Date().toISOString();
  private readonly toolCounts = new WeakMap<View, number>();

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
    private readonly logger: Logger,
    private readonly watcher: ConfigWatcher,
  ) {}

  status(): HubStatus {
    const view = this.views.of(WHOLE_HUB, OBSERVER);
    const tools = this.toolCounts.get(view) ?? view.list('tools').length;
    this.toolCounts.set(view, tools);
    const servers = Object.fromEntries(STATES.map((state) => [state, 0])) as HubStatus['servers'];
    const ids = [...view.snapshot.servers.keys()];
    for (const id of ids) servers[this.supervisor.stateOf(id)]++;
    const { held, dropped } = this.callLog.backlog;
    return {
      version: VERSION,
      replica: this.replicas.self.name,
      startedAt: this.startedAt,
      database: this.database.kind,
      databaseAvailable: this.database.isAvailable,
      callLog: { held, dropped },
      revision: this.changes.loadedRevision,
      servers,
      failingServers: ids.filter((id) => this.reports.hasInstanceDown(id)).length,
      tools,
      clients: this.sessions.count,
      index: this.index.status(),
      configFile: this.watcher.result ?? null,
    };
  }

  log({ level, ...query }: HubLogQuery): Page<HubLogLine> {
    const lines = this.logger.tail.lines
      .map(hubLogLineOf)
      .filter((line) => LEVELS.indexOf(line.level) >= LEVELS.indexOf(level));
    return pageOf(lines, query, {
      orders: { at: ({ serial }) => serial },
      idOf: () => '',
      textOf: ({ message, fields }) => `${message} ${JSON.stringify(fields)}`,
      show: (line) => line,
    });
  }
}
