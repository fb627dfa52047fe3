import { Injectable } from '@nestjs/common';
import type { Actor } from '@toolway/access';
import { Database, WriteBehind } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { DataSource } from 'typeorm';
import type { AuditFacts } from './change.ts';
import { insertAudit, type AuditEvent } from './insert-audit.ts';

const FLUSH_MS = 10_000;
const MAX_KINDS_OF_REFUSAL = 200;
const OTHERS: Actor = { kind: 'anonymous', name: 'others' };

type Facts = Pick<AuditFacts, 'action' | 'targetName'> & Partial<AuditFacts>;

const eventOf = (actor: Actor, facts: Facts): AuditEvent => ({
  targetId: null,
  before: null,
  after: null,
  ...facts,
  actor,
  at: new Date(),
});

/** Audits what changes no configuration, and so does not take the write path. */
@Injectable()
export class AuditTrail {
  private readonly refusals = new Map<string, AuditEvent & { count: number }>();
  private readonly writes: WriteBehind;

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
    database: Database,
  ) {
    this.writes = new WriteBehind(database, FLUSH_MS, () => this.write());
  }

  note(actor: Actor, facts: Facts): Promise<void> {
    return insertAudit(this.dataSource.manager, [eventOf(actor, facts)]);
  }

  /** Anyone can cause one, so they are counted in memory, and a flood makes few rows. */
  noteRefusal(actor: Actor, facts: Facts): void {
    const key = JSON.stringify([actor, facts]);
    const isKept = this.refusals.has(key) || this.refusals.size < MAX_KINDS_OF_REFUSAL;
    const earlier = this.refusals.get(isKept ? key : facts.action);
    if (earlier) earlier.count++;
    else if (isKept) this.refusals.set(key, { ...eventOf(actor, facts), count: 1 });
    else this.refusals.set(facts.action, { ...eventOf(OTHERS, { action: facts.action, targetName: '' }), count: 1 });
    this.writes.schedule();
  }

  /** Never rejects. */
  flush(): Promise<void> {
    return this.writes.flush();
  }

  private async write(): Promise<void> {
    const events = [...this.refusals.values()];
    this.refusals.clear();
    await insertAudit(this.dataSource.manager, events).catch((error: unknown) => {
      this.logger.error({ cause: describeError(error), refusals: events.length }, 'Refusals went unaudited');
    });
  }
}
