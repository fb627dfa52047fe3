import { EventEmitter, once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { Credentials, type Credential } from '@toolway/oauth';
import { Waiters, type CancelSignal, type Notification } from '@toolway/protocol';
import { ServersService } from '@toolway/servers';
import type { Handshake, Upstream } from '@toolway/upstreams';
import type { Demand, Lease, Shortfall } from './demand.ts';
import type { Instance } from './instance.ts';
import { Journal } from './journal.ts';
import { Pool, type PoolOwner } from './pool.ts';
import type { Run } from './run.ts';
import { Runner } from './runner.ts';
import type { State } from './states.ts';
import { UsageSampler } from './usage-sampler.ts';

/** A connection that is ready, and the client that has it to itself, if one does. */
export interface Connected {
  readonly upstream: Upstream;
  readonly client: string | undefined;
  /** The one that it was opened with. */
  readonly credential?: Credential | undefined;
}

interface SupervisorEvents {
  /** The definitions have been taken up. */
  reconciled: [];
  connected: [serverId: string, connected: Connected, handshake: Handshake];
  /** This connection now speaks for the server. */
  lead: [serverId: string, upstream: Upstream, handshake: Handshake];
  notification: [serverId: string, notification: Notification, client: string | undefined];
  status: [serverId: string];
}

/** Keeps the instances of every server as their definitions say, and hands them to calls. */
@Injectable()
export class Supervisor {
  readonly events = new EventEmitter<SupervisorEvents>();
  /** Other replicas know of this one, and may ask for its servers, before it has any. */
  readonly started: Promise<unknown> = once(this.events, 'reconciled');
  private readonly pools = new Map<string, Pool>();
  private isolatedPools: Pool[] = [];
  private readonly waiters = new Waiters();
  private readonly poolOwner: PoolOwner = {
    onChange: (instance, from) => this.announce(instance, from),
    onLead: ({ plan, run }) => {
      if (run?.upstream && run.handshake) this.events.emit('lead', plan.server.id, run.upstream, run.handshake);
    },
    onNotification: ({ plan, client }, sent) => this.events.emit('notification', plan.server.id, sent, client),
    onOutput: (instance, line) => this.journal.noteOutput(instance, line),
  };

  constructor(
    private readonly changes: ChangesService,
    private readonly servers: ServersService,
    private readonly runner: Runner,
    private readonly sampler: UsageSampler,
    private readonly journal: Journal,
    private readonly credentials: Credentials,
  ) {}

  start(): void {
    this.changes.events.on('reloaded', this.reconcile);
    this.reconcile();
    this.sampler.start(() => this.runsByInstance());
  }

  /** Resolves when no process is left. */
  async stop(): Promise<void> {
    this.changes.events.off('reloaded', this.reconcile);
    this.sampler.stop();
    for (const pool of this.pools.values()) pool.retire();
    await this.runner.shutDown();
  }

  poolOf(serverId: string): Pool | undefined {
    return this.pools.get(serverId);
  }

  stateOf(serverId: string): State {
    return this.pools.get(serverId)?.state ?? 'stopped';
  }

  /** As clients are told it. One that sleeps is up, and one that is merely being tried again is down. */
  availabilityOf(serverId: string): 'up' | 'starting' | 'down' {
    const instances = this.pools.get(serverId)?.instances ?? [];
    if (instances.some(({ ready, isAsleep }) => ready ?? isAsleep)) return 'up';
    return instances.some(({ isComing, failures }) => isComing && failures.count === 0) ? 'starting' : 'down';
  }

  /** The connection that speaks for the server now, if there is one. */
  lead(serverId: string): Upstream | undefined {
    return this.pools.get(serverId)?.lead?.ready;
  }

  connectionsOf(serverId: string): Connected[] {
    const pool = this.pools.get(serverId);
    return [...(pool?.instances ?? []), ...(pool?.isolation.copies ?? [])].flatMap(({ run, readyAt, client }) =>
      run?.upstream && readyAt !== undefined ? { upstream: run.upstream, client } : [],
    );
  }

  /** When the server was defined, while an instance is on its first attempt since then or running from it. */
  firstRunSince(serverId: string): number | undefined {
    return this.pools.get(serverId)?.instances.find(({ isFirstRun }) => isFirstRun)?.definedAt;
  }

  /** Wakes or starts an instance if that is what the call needs. A lease must be released. */
  lease(serverId: string, demand: Demand): Lease | Shortfall {
    return this.pools.get(serverId)?.lease(demand) ?? 'stopped';
  }

  /** The copy that a user, and no one session of theirs, has of a server. */
  copyOfUser(serverId: string, userId: string): Instance | undefined {
    return this.pools
      .get(serverId)
      ?.isolation.copiesFor(userId)
      .find(({ isRetired }) => !isRetired);
  }

  /** Starts a copy as a call would. */
  wake(serverId: string, demand: Demand): Shortfall | 'ready' {
    const lease = this.lease(serverId, demand);
    if (typeof lease === 'string') return lease;
    lease.release();
    return 'ready';
  }

  /** Waits until a lease is worth asking for again. Resolves with whether that came in time. */
  changed(serverId: string, timeoutMs: number, signal: CancelSignal): Promise<boolean> {
    const versionNow = (): number | undefined => this.pools.get(serverId)?.version;
    const version = versionNow();
    return this.waiters.until(() => versionNow() !== version, timeoutMs, signal);
  }

  /** A server that runs on demand is kept awake while anything holds it. */
  setHeld(serverId: string, holder: object, isHeld: boolean): void {
    this.pools.get(serverId)?.setHeld(holder, isHeld);
  }

  /** Ends the copies that a client had to itself. */
  release(client: string): void {
    for (const { isolation } of this.isolatedPools) isolation.release(client);
  }

  private readonly reconcile = (): void => {
    const wanted = new Map(this.servers.current.map((server) => [server.id, server]));
    for (const [id, pool] of this.pools) {
      if (wanted.has(id)) continue;
      this.pools.delete(id);
      pool.retire();
    }
    for (const server of wanted.values()) {
      const pool = this.pools.get(server.id) ?? new Pool(server, this.runner, this.poolOwner, this.credentials);
      this.pools.set(server.id, pool);
      pool.define(server);
    }
    this.isolatedPools = [...this.pools.values()].filter(({ server }) => server.isolation === 'session');
    this.events.emit('reconciled');
    this.waiters.wake();
  };

  private announce(instance: Instance, from: State): void {
    const { ready: upstream, client, plan, run } = instance;
    this.journal.noteChange(instance, from);
    if (upstream && run?.handshake && from === 'starting') {
      this.events.emit('connected', plan.server.id, { upstream, client, credential: plan.credential }, run.handshake);
      // By now it has the children that it needs, and the ledger should know them.
      if (upstream.pid !== undefined) void this.sampler.sample(instance);
    }
    this.events.emit('status', plan.server.id);
    this.waiters.wake();
  }

  private *runsByInstance(): Generator<readonly [Instance, Run[]]> {
    for (const { instances, isolation } of this.pools.values()) {
      for (const instance of instances) {
        yield [instance, [instance, ...isolation.copiesOf(instance)].flatMap(({ run }) => run ?? [])];
      }
    }
  }
}
