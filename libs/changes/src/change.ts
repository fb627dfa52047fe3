import type { Actor } from '@toolway/access';
import type { EntityManager } from 'typeorm';

export interface AuditFacts {
  /** Such as `server.update`. */
  action: string;
  targetId: string | null;
  targetName: string;
  /** With every secret masked. */
  before: object | null;
  after: object | null;
  /** The fields that an update has changed, which masks may hide. */
  changed?: string[] | undefined;
}

/** One transaction on the write path. Use only its manager, and never wait for the network inside it. */
export interface Change {
  readonly actor: Actor;
  readonly manager: EntityManager;
  /** Of the stored configuration that it starts from. */
  readonly revision: number;
  audit(facts: AuditFacts): void;
}

/** Stands for a secret in an audit entry or a response. */
export const MASK = '********';
