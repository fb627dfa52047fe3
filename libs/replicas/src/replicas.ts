import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Database, LEASE_MS } from '@toolway/database';
import { Environment, VERSION } from '@toolway/environment';

/** One that has not been seen for this long is not waited for. */
const LATE_MS = 3000;

const SHOW_UP = `
  INSERT INTO replicas VALUES ($1, $2, $3, $4, now(), $5)
  ON CONFLICT (id) DO UPDATE SET seen_at = now(), is_leaving = $5
  RETURNING xmax = 0 AS "isNew"`;

const OTHERS = `
  SELECT id, name, version, started_at AS "startedAt", is_leaving AS "isLeaving",
    seen_at < now() - interval '${LATE_MS} ms' AS "isLate"
  FROM replicas WHERE id <> $1 AND seen_at > now() - interval '${LEASE_MS} ms'`;

export interface Replica {
  /** Of one run: 8 hex digits. */
  readonly id: string;
  /** For people. */
  readonly name: string;
  readonly version: string;
  readonly startedAt: Date;
  /** It finishes what it has, and takes on nothing. */
  readonly isLeaving: boolean;
  readonly isLate: boolean;
}

const bySeniority = (a: Replica, b: Replica): number => +a.startedAt - +b.startedAt || (a.id < b.id ? -1 : 1);

/** The hubs that share this database. On the embedded one there is only this. */
@Injectable()
export class Replicas {
  /** `changed`: one has come, begun to leave, or gone. */
  readonly events = new EventEmitter<{ changed: [] }>();
  self: Replica;
  /** The oldest first. */
  others: readonly Replica[] = [];
  private lastRefresh = Promise.resolve();
  private nextRefresh: Promise<void> | undefined;
  private refreshedAt = performance.now();
  /** Until then, one that is missing may only have been cut off from the database as this one was. */
  private patientUntil = 0;
  private hasLeft = false;

  constructor(
    private readonly database: Database,
    { replica: name }: Environment,
  ) {
    const id = randomBytes(4).toString('hex');
    this.self = { id, name, version: VERSION, startedAt: new Date(), isLeaving: false, isLate: false };
  }

  get isAlone(): boolean {
    return this.others.length === 0;
  }

  /** The oldest first. */
  get all(): Replica[] {
    return [this.self, ...this.others].sort(bySeniority);
  }

  /** The oldest that stays, so that it is the same for all and no newcomer takes its place. */
  get leader(): Replica {
    return this.all.find(({ isLeaving }) => !isLeaving) ?? this.self;
  }

  /** Another replica, if it is alive. */
  find(id: string | undefined): Replica | undefined {
    return this.others.find((other) => other.id === id);
  }

  /** Shows that this one is alive, and looks for the others. Callers that come while that runs share the next turn. */
  refresh(): Promise<void> {
    const begin = (): Promise<void> => {
      this.nextRefresh = undefined;
      return this.look();
    };
    return (this.nextRefresh ??= this.lastRefresh = this.lastRefresh.then(begin, begin));
  }

  beginToLeave(): Promise<void> {
    this.self = { ...this.self, isLeaving: true };
    return this.refresh();
  }

  async leave(): Promise<void> {
    this.hasLeft = true;
    await this.lastRefresh.catch(() => undefined);
    await this.database.reserved.query('DELETE FROM replicas WHERE id = $1', [this.self.id]);
  }

  private async look(): Promise<void> {
    if (this.hasLeft) return;
    const { reserved } = this.database;
    const { id, name, version, startedAt, isLeaving } = this.self;
    // Two statements, so that of two replicas that start together at least one sees the other.
    const [{ isNew }] = await reserved.query<[{ isNew: boolean }]>(SHOW_UP, [id, name, version, startedAt, isLeaving]);
    const found = await reserved.query<Replica[]>(OTHERS, [id]);

    const now = performance.now();
    // A crash of the database empties the table, and may be over in a moment.
    const wasEmptied = isNew && !this.isAlone;
    if (wasEmptied || now - this.refreshedAt > LATE_MS) this.patientUntil = now + LEASE_MS;
    this.refreshedAt = now;
    const missing = this.others.filter((other) => !found.some((one) => one.id === other.id));
    if (now < this.patientUntil) found.push(...missing.map((other) => ({ ...other, isLate: true })));

    const before = summaryOf(this.others);
    this.others = found.sort(bySeniority);
    if (summaryOf(this.others) !== before) this.events.emit('changed');
  }
}

const summaryOf = (replicas: readonly Replica[]): string =>
  replicas.map(({ id, isLeaving }) => `${id} ${String(isLeaving)}`).join();
