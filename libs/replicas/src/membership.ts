import { Injectable } from '@nestjs/common';
import { Database, succeedsWithin } from '@toolway/database';
import { Logger } from '@toolway/environment';
import { Chores } from './chores.ts';
import { Errands, type Errand } from './errands.ts';
import { Mailbox } from './mailbox.ts';
import { Replicas, type Replica } from './replicas.ts';

const BEAT_MS = 1000;
const GOODBYE_MS = 1000;
const SWEEP_MS = 60_000;

const SWEEP = `
  DELETE FROM replicas WHERE seen_at < now() - interval '1 minute';
  DELETE FROM replica_messages WHERE at < now() - interval '1 minute';
  DELETE FROM replica_claims WHERE at < now() - interval '1 hour'`;

/** This replica's coming, its signs of life, and its going. */
@Injectable()
export class Membership {
  /** Has the others look at once. Otherwise they would at their next beat. */
  private readonly lookAgain: Errand<null>;
  private readonly isShared: boolean;
  private timer: NodeJS.Timeout | undefined;
  private lastLogged: readonly Replica[] = [];

  constructor(
    database: Database,
    private readonly replicas: Replicas,
    private readonly mailbox: Mailbox,
    chores: Chores,
    errands: Errands,
    private readonly logger: Logger,
  ) {
    this.isShared = database.kind === 'server';
    this.lookAgain = errands.define('replicas.look', () => replicas.refresh());
    if (this.isShared) chores.add('forget dead replicas', SWEEP_MS, () => database.dataSource.query(SWEEP));
    replicas.events.on('changed', () => this.logChange());
  }

  /** The others know of this one when it resolves. */
  async join(): Promise<void> {
    if (!this.isShared) return;
    this.mailbox.listen();
    await this.replicas.refresh();
    this.timer = setInterval(() => this.beat(), BEAT_MS).unref();
    await this.lookAgain.gather(null);
  }

  /** It is given no new work, and still hears what concerns the calls that it holds. */
  async beginToLeave(): Promise<void> {
    if (!this.timer) return;
    const told = this.replicas.beginToLeave().then(() => this.lookAgain.gather(null));
    await succeedsWithin(GOODBYE_MS, told);
  }

  async leave(): Promise<void> {
    clearInterval(this.timer);
    if (!this.timer) return;
    // Its last answers go first, or the others would give up on them.
    const gone = this.mailbox.flushed().then(async () => {
      await this.replicas.leave();
      this.lookAgain.tell(null);
      await this.mailbox.flushed();
    });
    await succeedsWithin(GOODBYE_MS, gone);
  }

  private logChange(): void {
    const { self, others, leader } = this.replicas;
    const before = this.lastLogged;
    const staying = (this.lastLogged = others.filter(({ isLeaving }) => !isLeaving));
    this.logger.info({ others: staying.map(({ name }) => name), leader: leader.name }, 'The replicas have changed');

    for (const { name } of before.filter(({ id }) => !this.replicas.find(id))) {
      this.logger.warn(
        { other: name },
        'A replica is gone without a shutdown: it was killed, or has lost the database',
      );
    }
    // An older one of this name may be this replica's own last run, which was killed a moment ago.
    const newcomers = staying.filter(
      ({ id, startedAt }) => startedAt > self.startedAt && !before.some((one) => one.id === id),
    );
    if (newcomers.some(({ name }) => name === self.name)) {
      this.logger.warn('Another replica has the name of this one. Give each its own TOOLWAY_REPLICA_NAME');
    }
  }

  private beat(): void {
    // In case a notification was lost. That the database is away is logged by the configuration's own poll.
    void this.mailbox.collect();
    this.replicas.refresh().catch(() => undefined);
  }
}
