import { Injectable } from '@nestjs/common';
import { CatalogService, NAMED_KINDS } from '@toolway/catalog';
import { Logger } from '@toolway/environment';
import { GroupsService } from '@toolway/groups';
import { ServersService, type Server } from '@toolway/servers';
import { unmatchedNames } from './unmatched-names.ts';
import { ViewsService } from './views.service.ts';

/** Warns, once, of each name in the configuration that its server turns out not to have. */
@Injectable()
export class NameCheck {
  /** By server id, with what they were worked out from. */
  private readonly found = new Map<string, { sources: unknown[]; problems: string[] }>();

  constructor(
    private readonly views: ViewsService,
    private readonly catalog: CatalogService,
    servers: ServersService,
    private readonly groups: GroupsService,
    private readonly logger: Logger,
  ) {
    views.events.on('changed', ({ servers }) => {
      for (const id of this.found.keys()) if (!servers.has(id)) this.found.delete(id);
      for (const server of servers.values()) this.problemsOf(server);
    });
    // A list that is read as it was stored changes no snapshot.
    catalog.events.on('read', (serverId) => {
      const server = this.isPending(serverId) ? undefined : servers.current.find(({ id }) => id === serverId);
      if (server && !this.found.has(serverId)) this.problemsOf(server);
    });
  }

  /** Nothing while the server's lists are on their way. */
  problemsOf(server: Server): string[] {
    const { id, name, enabled } = server;
    if (!enabled || this.isPending(id)) return [];
    const { snapshot } = this.views;
    const sources = [server, this.groups.current, snapshot.catalog.offers.get(id)];
    const last = this.found.get(id);
    if (last?.sources.every((source, at) => source === sources[at])) return last.problems;

    const problems = unmatchedNames(snapshot, server);
    this.found.set(id, { sources, problems });
    for (const problem of problems) {
      if (!last?.problems.includes(problem)) this.logger.warn({ server: name, problem }, 'A name matches nothing');
    }
    return problems;
  }

  private isPending(serverId: string): boolean {
    return NAMED_KINDS.some((kind) => this.catalog.unreadSince(serverId, kind) !== undefined);
  }
}
