import { Injectable } from '@nestjs/common';
import { CatalogService, PersonalOffers, type Kind } from '@toolway/catalog';
import { Waiters } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { ViewsService, type View } from '@toolway/view';
import type { Context } from './context.ts';

/** Lets a request wait for servers that have just been started, and whose lists are not known yet. */
@Injectable()
export class Arrivals {
  private readonly waiters = new Waiters();

  constructor(
    private readonly catalog: CatalogService,
    private readonly views: ViewsService,
    private readonly personal: PersonalOffers,
    supervisor: Supervisor,
  ) {
    personal.events.on('changed', () => this.waiters.wake());
    catalog.events.on('read', () => this.waiters.wake());
    supervisor.events.on('status', () => this.waiters.wake());
  }

  /** Those of the servers whose list of this kind is on its way. */
  awaited(context: Context, servers: readonly Server[], kind: Kind): Server[] {
    return servers.filter((server) => this.unreadSince(context, server, kind) !== undefined);
  }

  /**
   * The caller's view, once its servers have listed. A server is waited for only in the first `calls.listWaitMs` of
   * its start, so one that hangs holds up nobody for long. On its own endpoint, it is all that there is to wait for.
   */
  async settledView(context: Context, kind: Kind): Promise<View> {
    const viewNow = (): View => this.views.of(context.endpoint, context.principal);
    const view = viewNow();
    const { settings } = view.snapshot;
    const starts = view.servers.flatMap((server) => this.unreadSince(context, server, kind) ?? []);
    if (starts.length === 0) return view;
    const patienceMs = settings[context.endpoint.serverId ? 'calls.timeoutMs' : 'calls.listWaitMs'];
    const leftMs = Math.max(...starts) + patienceMs - performance.now();
    if (leftMs > 0)
      await this.until(() => this.awaited(context, viewNow().servers, kind).length === 0, leftMs, context);
    return viewNow();
  }

  until(holds: () => boolean, timeoutMs: number, { signal }: Context): Promise<boolean> {
    return this.waiters.until(holds, timeoutMs, signal);
  }

  private unreadSince({ principal: { user } }: Context, server: Server, kind: Kind): number | undefined {
    if (!server.perUser) return this.catalog.unreadSince(server.id, kind);
    return user && this.personal.unreadSince(server, user.id);
  }
}
