import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { can, HubError, type Account } from '@toolway/access';
import { ChangesService } from '@toolway/changes';
import { EventStream, Heartbeat } from '@toolway/mcp-transport';
import { toJsonText } from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import type { FastifyReply } from 'fastify';
import { Edits } from '../editing/edits.ts';
import { Fleet } from '../servers/fleet.ts';
import { ServerStatus } from '../servers/server-status.ts';
import { Happenings, type Happening } from './happenings.ts';
import { HubStatusService, type Shares } from './hub-status.service.ts';
import type { EventsQuery } from './hub.schema.ts';

const MAX_STREAMS = 200;
const TICK_MS = 500;
/** How old the other replicas' part of the status may be, while no server changes. */
const SHARES_MS = 2000;

interface Listener {
  readonly account: Account;
  readonly stream: EventStream;
  isChecked: boolean;
}

const send = ({ stream }: Listener, event: string, data: object): void =>
  stream.send(toJsonText(data), undefined, event);

/** One stream of what happens on the hub. What comes in bursts is gathered, and sent twice a second. */
@Injectable()
export class LiveEvents implements OnModuleDestroy {
  private readonly listeners = new Set<Listener>();
  private readonly stirred = new Set<string>();
  private shares: Shares = new Map();
  private sharesAt = -Infinity;
  private lastStatus = '';
  private timer: NodeJS.Timeout | undefined;
  private report: Promise<void> | undefined;

  constructor(
    private readonly edits: Edits,
    private readonly hub: HubStatusService,
    private readonly servers: ServerStatus,
    private readonly fleet: Fleet,
    private readonly happenings: Happenings,
    private readonly heartbeat: Heartbeat,
    changes: ChangesService,
    replicas: Replicas,
  ) {
    changes.events.on('reloaded', () => {
      const data = { revision: changes.loadedRevision };
      for (const listener of this.listeners) if (!listener.stream.isBehind) send(listener, 'change', data);
    });
    // Its instances have come or gone with it.
    replicas.events.on('changed', () => {
      if (this.listeners.size > 0) for (const { id } of edits.current.servers.all) this.stirred.add(id);
    });
  }

  async open(account: Account, { serverLog, hubLog }: EventsQuery, reply: FastifyReply): Promise<void> {
    if ((hubLog || serverLog !== undefined) && !can(account, 'operate')) {
      throw new HubError('forbidden', 'Logs may hold payloads, so only operators and admins follow them.');
    }
    const status = await this.hub.status();
    if (this.listeners.size >= MAX_STREAMS) {
      throw new HubError('too_many_requests', `${MAX_STREAMS} event streams are open already.`, {
        'retry-after': '30',
      });
    }
    const serverId = serverLog === undefined ? undefined : this.edits.current.servers.get(serverLog).id;
    const stream = new EventStream(reply.hijack().raw, this.heartbeat);
    const listener = { account, stream, isChecked: false };
    const closed = new AbortController();
    this.listeners.add(listener);
    stream.onClose(() => {
      this.listeners.delete(listener);
      closed.abort('The stream has closed.');
    });
    this.timer ??= setInterval(() => this.tick(), TICK_MS).unref();
    send(listener, 'status', status);

    const emit = (happening: Happening): void => {
      if (happening.event === 'stirred') this.stirred.add(happening.serverId);
      else send(listener, happening.event, happening.data);
    };
    this.happenings.follow({ serverId, hubLog, emit, isBehind: () => stream.isBehind }, closed.signal);
  }

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  private tick(): void {
    if (this.listeners.size === 0) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    for (const listener of this.listeners) void this.endIfRevoked(listener);
    this.report ??= this.sendNews().finally(() => (this.report = undefined));
  }

  private async sendNews(): Promise<void> {
    const serverIds = [...this.stirred];
    this.stirred.clear();
    if (serverIds.length > 0 || performance.now() - this.sharesAt >= SHARES_MS) {
      this.sharesAt = performance.now();
      this.shares = await this.hub.othersShares();
    }
    const status = this.hub.statusWith(this.shares);
    const isNews = this.lastStatus !== (this.lastStatus = JSON.stringify(status));
    if (isNews) for (const listener of this.listeners) send(listener, 'status', status);
    if (serverIds.length === 0) return;

    const running = await this.fleet.instances({ serverIds });
    for (const server of serverIds.flatMap((id) => this.edits.current.servers.find(id) ?? [])) {
      const { id, name } = server;
      for (const listener of this.listeners) {
        send(listener, 'server', { id, name, status: this.servers.of(listener.account, server, running(id)) });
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
