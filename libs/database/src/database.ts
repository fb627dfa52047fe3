import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import type { DataSource } from 'typeorm';
import type { Backend } from './backend.ts';
import { succeedsWithin } from './deadline.ts';
import type { Keyring } from './keyring.ts';
import { isOutage } from './outage.ts';
import type { Secrets } from './secrets.ts';

const PROBE_MS = 3000;
const DRAIN_MS = 3000;
const GOODBYE_MS = 1000;

/** The open database, and its injection token. */
export class Database {
  readonly kind: 'embedded' | 'server';
  /** For people. It holds no password. */
  readonly description: string;
  readonly secrets: Secrets;
  private closed: Promise<void> | undefined;

  constructor(
    readonly dataSource: DataSource,
    /** For what keeps replicas in step, and so must not wait behind slow queries. On the embedded one, the same. */
    readonly reserved: DataSource,
    readonly keyring: Keyring,
    private readonly backend: Backend,
    private readonly stopMaintenance?: () => void,
  ) {
    this.secrets = keyring.secrets;
    this.kind = backend.kind;
    this.description = backend.description;
  }

  /**
   * Calls back on each NOTIFY, and whenever listening begins or resumes, since one may have been missed until then.
   * The embedded database has no other replica to hear from, and never calls back.
   */
  listen(channel: string, onNotify: () => void): void {
    if (!this.closed) this.backend.listen(channel, onNotify);
  }

  /** Known without asking. While it is false, work on the database fails at once. */
  get isAvailable(): boolean {
    return this.backend.isAvailable ?? true;
  }

  /** Whether work has failed with this error because the server is away. */
  async isAwayFor(error: unknown): Promise<boolean> {
    return this.kind === 'server' && (!this.isAvailable || isOutage(error) || !(await this.isReachable()));
  }

  async isReachable(): Promise<boolean> {
    const pool = poolOf(this.reserved);
    if (this.closed || !pool) return false;
    // With its own timeout, the query makes the pool drop a connection that has gone silent.
    const probe = { text: 'SELECT 1', query_timeout: PROBE_MS };
    return succeedsWithin(PROBE_MS, pool.query(probe));
  }

  /** Gives work under way a few seconds to finish, and rolls back the rest. */
  close(): Promise<void> {
    this.stopMaintenance?.();
    return (this.closed ??= disconnect(this.backend, ...new Set([this.dataSource, this.reserved])));
  }
}

const poolOf = (dataSource: DataSource) => (dataSource.driver as { master?: Pool }).master;

export async function disconnect(backend: Backend, ...dataSources: DataSource[]): Promise<void> {
  const pools = dataSources.flatMap((dataSource) => poolOf(dataSource) ?? []);
  const isBusy = () => pools.some((pool) => pool.waitingCount > 0 || pool.idleCount < pool.totalCount);
  const deadline = performance.now() + DRAIN_MS;
  do await sleep(10);
  while (isBusy() && performance.now() < deadline);

  // destroy() returns busy connections to the pool, where a waiting caller could commit another's half-done work.
  if (isBusy()) await backend.close();
  const open = dataSources.filter(({ isInitialized }) => isInitialized);
  await succeedsWithin(GOODBYE_MS, Promise.all(open.map((dataSource) => dataSource.destroy())));
  await backend.close();
}
