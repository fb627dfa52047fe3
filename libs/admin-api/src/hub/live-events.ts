import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { can, HubError, type Account } from '@toolway/access';
import { CallLog, isFailure } from '@toolway/activity';
import { CatalogService } from '@toolway/catalog';
import { ChangesService } from '@toolway/changes';
import { Logger } from '@toolway/environment';
import { EventStream, Heartbeat } from '@toolway/mcp-transport';
import { toJsonText } from '@toolway/protocol';
import { Journal, Supervisor } from '@toolway/supervision';
import type { FastifyReply } from 'fastify';
import { Edits } from '../editing/edits.ts';
import { ServerStatus } from '../servers/server-status.ts';
import { hubLogLineOf, HubStatusService } from './hub-status.service.ts';
import type { EventsQuery } from './hub.schema.ts';

const MAX_STREAMS = 200;
const TICK_MS = 500;

interface Listener {
  readonly account: Account;
  readonly stream: EventStream;
  /** Whose log it follows. */
  readonly serverId: string | undefined;
  readonly hubLog: boolean;
  isChecked: boolean;
}

const send = ({ stream }: Listener, event: string, data: object): void =>
  stream.send(toJsonText(data), undefined, event);

/** One stream of what happens on this replica. What comes in bursts is gathered, and sent twice a second. */
@Injectable()
export class LiveEvents implements OnModuleDestroy {
  private readonly listeners = new Set<Listener>();
  private readonly stirred = new Set<string>();
  private lastStatus = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly edits: Edits,
    private readonly hub: HubStatusService,
    private readonly servers: ServerStatus,
    private readonly heartbeat: Heartbeat,
    changes: ChangesService,
    supervisor: Supervisor,
    catalog: CatalogService,
    journal: Journal,
    callLog: CallLog,
    logger: Logger,
  ) {
    const stir = (serverId: string): void => {
      if (this.listeners.size > 0) this.stirred.add(serverId);
    };
    supervisor.events.on('status', stir);
    catalog.events.on('read', stir);
    changes.events.on('reloaded', () => this.offer('change', () => ({ revision: changes.loadedRevision })));
    callLog.events.on('written', (calls) =>
      this.offer('calls', () => ({
        calls: calls.length,
        errors: calls.filter(({ outcome }) => isFailure(outcome)).length,
      })),
    );
    journal.events.on('line', (serverId, instance, line) =>
      this.offer(
        'server-log',
        () => ({ ...line, instance, at: new Date(line.at) }),
        (one) => one.serverId === serverId,
      ),
    );
    logger.tail.events.on('line', (line) =>
      this.offer(
        'hub-log',
        () => hubLogLineOf(line),
        ({ hubLog }) => hubLog,
      ),
    );
  }

  open(account: Account, { serverLog, hubLog }: EventsQuery, reply: FastifyReply): void {
    if ((hubLog || serverLog !== undefined) && !can(account, 'operate')) {
      throw new HubError('forbidden', 'Logs may hold payloads, so only operators and admins follow them.');
    }
    if (this.listeners.size >= MAX_STREAMS) {
      throw new HubError('too_many_requests', `${MAX_STREAMS} event streams are open already.`, {
        'retry-after': '30',
      });
    }
    const serverId = serverLog === undefined ? undefined : this.edits.current.servers.get(serverLog).id;
    const listener = {
      account,
      stream: new EventStream(reply.hijack().raw, this.heartbeat),
      serverId,
      hubLog,
      isChecked: false,
    };
    this.listeners.add(listener);
    listener.stream.onClose(() => this.listeners.delete(listener));
    this.timer ??= setInterval(() => this.tick(), TICK_MS).unref();
    send(listener, 'status', this.hub.status());
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  /** A listener that has fallen behind goes without. */
  private offer(event: string, dataOf: () => object, wants: (listener: Listener) => boolean = () => true): void {
    let data: object | undefined;
    for (const listener of this.listeners) {
      if (wants(listener) && !listener.stream.isBehind) send(listener, event, (data ??= dataOf()));
    }
  }

  private tick(): void {
    if (this.listeners.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    const status = this.hub.status();
    const isNews = this.lastStatus !== (this.lastStatus = JSON.stringify(status));
    const servers = [...this.stirred].flatMap((id) => this.edits.current.servers.find(id) ?? []);
    this.stirred.clear();
    for (const listener of this.listeners) {
      void this.endIfRevoked(listener);
      if (isNews) send(listener, 'status', status);
      for (const server of servers) {
        send(listener, 'server', {
          id: server.id,
          name: server.name,
          status: this.servers.of(listener.account, server),
        });
      }
    }
  }

  private async endIfRevoked(listener: Listener): Promise<void> {
    if (listener.isChecked) return;
    listener.isChecked = true;
    // A database that is silent has revoked nothing.
    const isCurrent = await listener.account.isCurrent().catch(() => true);
    listener.isChecked = false;
    if (!isCurrent && this.listeners.delete(listener)) listener.stream.end();
  }
}
