import type { Actor } from '@toolway/access';
import type { EntityManager } from 'typeorm';
import { AuditEntryEntity } from './audit-entry.entity.ts';
import type { AuditFacts } from './change.ts';
import { inChunks } from './in-chunks.ts';

export interface AuditEvent extends AuditFacts {
  readonly at: Date;
  readonly actor: Actor;
  readonly revision?: number;
  count?: number;
}

export async function insertAudit(manager: EntityManager, events: readonly AuditEvent[]): Promise<void> {
  const rows = events.map(({ actor, count = 1, ...facts }) => ({
    ...facts,
    actorKind: actor.kind,
    actorName: actor.name,
    actorTokenName: actor.token,
    source: actor.source,
    count,
  }));
  for (const chunk of inChunks(rows)) await manager.insert(AuditEntryEntity, chunk);
}
