import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Logger } from '@toolway/environment';
import { Waiters, type CancelSignal, type Notification } from '@toolway/protocol';
import { ServersService, type Server } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { Connector, type EraMemory, type Handshake, type Upstream } from '@toolway/upstreams';
import { HubIdentity } from './hub-identity.ts';
import { Instance, type InstanceStatus } from './instance.ts';

const STOPPED: InstanceStatus = { state: 'stopped' };

interface Supervised {
  server: Server;
  readonly instance: Instance;
  lastCause?: string | undefined;
}

interface SupervisorEvents {
  ready: [serverId: string, upstream: Upstream, handshake: Handshake];
  notification: [serverId: string, notification: Notification];
  status: [serverId: string, status: InstanceStatus];
}

/** Keeps one instance running for each enabled server. */
@Injectable()
export class Supervisor {
  readonly events = new EventEmitter<SupervisorEvents>();
  private readonly supervised = new Map<string, Supervised>();
  private readonly stopping = new Map<string, Promise<void>>();
  private readonly waiters = new Waiters();

  constructor(
    private readonly changes: ChangesService,
    private readonly servers: ServersService,
    private readonly settings: SettingsService,
    private readonly connector: Connector,
    private readonly identity: HubIdentity,
    private readonly logger: Logger,
  ) {}

  /** Starts every server at once, and from then on follows their definitions. */
  start(): void {
    this.changes.events.on('reloaded', this.reconcile);
    this.reconcile();
  }

  async stop(): Promise<void> {
    this.changes.events.off('reloaded', this.reconcile);
    for (const id of this.supervised.keys()) this.retire(id);
    await Promise.all(this.stopping.values());
  }

  statusOf(serverId: string): InstanceStatus {
    return this.supervised.get(serverId)?.instance.status ?? STOPPED;
  }

  /** When the server was started, while it is on the first attempt since then or running from it. */
  firstRunSince(serverId: string): number | undefined {
    const instance = this.supervised.get(serverId)?.instance;
    return instance?.isFirstRun ? instance.createdAt : undefined;
  }

  /** The connection to call now, if there is one. */
  ready(serverId: string): Upstream | undefined {
    return this.supervised.get(serverId)?.instance.ready;
  }

  isComing(serverId: string): boolean {
    return this.supervised.get(serverId)?.instance.isComing ?? false;
  }

  /** Waits until the server is ready or has failed to be. Resolves with whether that came in time. */
  settled(serverId: string, timeoutMs: number, signal: CancelSignal): Promise<boolean> {
    return this.waiters.until(() => !this.isComing(serverId), timeoutMs, signal);
  }

  private readonly reconcile = (): void => {
    const wanted = new Map(this.servers.current.filter(({ enabled }) => enabled).map((server) => [server.id, server]));
    for (const [id, entry] of this.supervised) {
      const server = wanted.get(id);
      if (server && JSON.stringify(server.connection) === JSON.stringify(entry.server.connection))
        entry.server = server;
      else this.retire(id);
    }
    for (const server of wanted.values()) if (!this.supervised.has(server.id)) this.supervise(server);
    this.waiters.wake();
  };

  private supervise(server: Server): void {
    // It lasts as long as the connection's definition does.
    const memory: EraMemory = {};
    const entry: Supervised = {
      server,
      instance: new Instance(
        {
          open: () => this.open(entry.server, memory),
          onReady: (upstream, handshake) => this.events.emit('ready', server.id, upstream, handshake),
          onStatus: (status) => this.report(entry, status),
        },
        this.stopping.get(server.id),
      ),
    };
    this.supervised.set(server.id, entry);
  }

  private retire(id: string): void {
    const entry = this.supervised.get(id);
    if (!entry) return;
    this.supervised.delete(id);
    const stopped = entry.instance.stop().then(() => {
      if (this.stopping.get(id) === stopped) this.stopping.delete(id);
    });
    this.stopping.set(id, stopped);
  }

  private open({ id, name, connection, options }: Server, memory: EraMemory): Upstream {
    const settings = this.settings.current;
    return this.connector.open(connection, {
      hub: { id: this.identity.id, credentialHeader: () => this.settings.current['routing.bearerAuthHeaderName'] },
      memory,
      startTimeoutMs: options.startTimeout,
      maxMessageBytes: settings['limits.upstreamMessageBytes'],
      install: { npmRegistry: settings['install.npmRegistry'], pythonIndexUrl: settings['install.pythonIndexUrl'] },
      onNotification: (notification) => this.events.emit('notification', id, notification),
      onOutput: (line) => this.logger.debug({ server: name, line }, 'Server output'),
    });
  }

  private report(entry: Supervised, status: InstanceStatus): void {
    const { state, cause } = status;
    const facts = { server: entry.server.name, state };
    if (state === 'backing-off' || state === 'needs-value') {
      // A server that fails for ever in the same way would fill the log. Times and pids in its output make no new way.
      const gist = cause?.replace(/\d+/g, '');
      this.logger[gist === entry.lastCause ? 'debug' : 'warn']({ ...facts, cause }, 'Server is down');
      entry.lastCause = gist;
    } else if (state === 'ready') {
      this.logger.info({ ...facts, pid: entry.instance.ready?.pid }, 'Server is ready');
      entry.lastCause = undefined;
    } else {
      this.logger.debug(facts, 'Server changed state');
    }
    this.events.emit('status', entry.server.id, status);
    // A server that is being replaced has its successor only after `reconcile`, which wakes the waiters itself.
    if (state !== 'stopped') this.waiters.wake();
  }
}
