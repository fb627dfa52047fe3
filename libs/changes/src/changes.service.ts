import { EventEmitter } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Actor } from '@toolway/access';
import { Database } from '@toolway/database';
import { describeError, Logger, StartupError } from '@toolway/environment';
import type { EntityManager } from 'typeorm';
import type { AuditFacts, Change } from './change.ts';
import { insertAudit } from './insert-audit.ts';
import { RevisionEntity } from './revision.entity.ts';

const CHANNEL = 'toolway_changes';
const POLL_MS = 1000;
const THE_ROW = { singleton: true };

/** A part of the configuration, held in memory. All parts are of one revision and are replaced together. */
export interface Tracked<T> {
  readonly current: T;
}

/** The one way to write configuration, and the source of its copy in memory. */
@Injectable()
export class ChangesService implements OnModuleDestroy {
  readonly events = new EventEmitter<{ reloaded: [] }>();
  /** Why only a restart lets this hub follow the configuration again, as when it has missed a rotation of the key. */
  fault: string | undefined;
  private readonly loaders: ((manager: EntityManager) => Promise<() => void>)[] = [];
  private revision: number | undefined;
  private lastWrite = Promise.resolve();
  private lastReload = Promise.resolve();
  private nextReload: Promise<void> | undefined;
  private poll: NodeJS.Timeout | undefined;
  private following: 'ok' | 'failing' | 'stopped' = 'ok';

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  /** Keeps `load`'s result current. Call it while the module is being built. */
  track<T>(initial: T, load: (manager: EntityManager) => Promise<T>): Tracked<T> {
    const tracked = { current: initial };
    this.loaders.push(async (manager) => {
      const loaded = await load(manager);
      return () => (tracked.current = loaded);
    });
    return tracked;
  }

  /** Of the configuration in memory. */
  get loadedRevision(): number {
    return this.revision ?? 0;
  }

  /** Loads the configuration, and from then on follows what other replicas write. */
  async start(): Promise<void> {
    await this.reload();
    if (this.database.kind === 'embedded') return;
    this.database.listen(CHANNEL, () => void this.follow());
    this.poll = setInterval(() => void this.follow(), POLL_MS);
  }

  /** Resolves once this revision, which another replica has loaded, is in force here. */
  async reach(revision: number): Promise<void> {
    if (revision > this.loadedRevision) await this.reload();
  }

  /** Runs `work` in one transaction with its audit entries. The change is in force here when this resolves. */
  async write<T>(actor: Actor, work: (change: Change) => Promise<T>): Promise<T> {
    const result = await this.inTurn(async (manager, last) => {
      const audited: AuditFacts[] = [];
      const value = await work({ actor, manager, revision: last.value, audit: (facts) => audited.push(facts) });
      if (audited.length === 0) return value;

      const stamp = { at: new Date(), revision: last.value + 1, actor };
      await insertAudit(
        manager,
        audited.map((facts) => ({ ...stamp, ...facts })),
      );
      await manager.update(RevisionEntity, THE_ROW, { value: stamp.revision });
      await manager.query(`NOTIFY ${CHANNEL}`);
      return value;
    });
    await this.reload();
    return result;
  }

  /** Runs `work` as `write` would, and then undoes it. */
  async rehearse<T>(actor: Actor, work: (change: Change) => Promise<T>): Promise<T> {
    return this.inTurn(async (manager, last) => {
      await manager.query('SAVEPOINT rehearsal');
      const value = await work({ actor, manager, revision: last.value, audit: () => undefined });
      await manager.query('ROLLBACK TO SAVEPOINT rehearsal');
      return value;
    });
  }

  onModuleDestroy(): void {
    this.following = 'stopped';
    clearInterval(this.poll);
  }

  /** One at a time waits for the lock. Writes that each held a connection meanwhile would leave none for reads. */
  private inTurn<T>(work: (manager: EntityManager, last: RevisionEntity) => Promise<T>): Promise<T> {
    const lock = { mode: 'pessimistic_write' } as const;
    const turn = this.lastWrite.then(() =>
      this.database.dataSource.transaction(async (manager) =>
        work(manager, await manager.findOneOrFail(RevisionEntity, { where: THE_ROW, lock })),
      ),
    );
    this.lastWrite = turn.then(
      () => undefined,
      () => undefined,
    );
    return turn;
  }

  private async follow(): Promise<void> {
    try {
      await this.reload();
      this.fault = undefined;
      if (this.following !== 'failing') return;
      this.following = 'ok';
      this.logger.info('The database answers again');
    } catch (error) {
      if (error instanceof StartupError) this.noteFault(error.message);
      if (this.following !== 'ok' || this.fault !== undefined) return;
      this.following = 'failing';
      this.logger.warn(
        { cause: describeError(error) },
        'Cannot read the database; the last configuration stays in force',
      );
    }
  }

  private noteFault(cause: string): void {
    if (cause !== this.fault) this.logger.error({ cause }, 'Cannot follow the configuration; restart this hub');
    this.fault = cause;
  }

  /** Resolves after a load that began after this call. Callers that come while one runs share the next. */
  private reload(): Promise<void> {
    const begin = (): Promise<void> => {
      this.nextReload = undefined;
      return this.load();
    };
    this.nextReload ??= this.lastReload = this.lastReload.then(begin, begin);
    return this.nextReload;
  }

  private async load(): Promise<void> {
    const commits = await this.database.reserved.transaction('REPEATABLE READ', async (manager) => {
      const { value } = await manager.findOneByOrFail(RevisionEntity, THE_ROW);
      if (value === this.revision) return undefined;
      const loaded: (() => void)[] = [() => (this.revision = value)];
      for (const load of this.loaders) loaded.push(await load(manager));
      return loaded;
    });
    if (!commits) return;
    for (const commit of commits) commit();
    this.events.emit('reloaded');
  }
}
