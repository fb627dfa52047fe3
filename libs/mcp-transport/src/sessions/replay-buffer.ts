import { randomBytes } from 'node:crypto';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { JsonText } from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import { LRUCache } from 'lru-cache';

const MAX_LENGTH = 64 * 2 ** 20;
const KEPT_MS = 5 * 60_000;
const PURGE_MS = 60_000;
const OVERHEAD = 200;
const RANDOM_BYTES = 8;

/** The id of the replica that keeps the events of the feed with this name. */
export const keeperOf = (name: string): string => name.slice(1, -2 * RANDOM_BYTES);

const labelOf = (key: string): string => key.slice(0, key.indexOf(' '));

/** The latest events of all resumable streams, within one bound. Keys begin with their session's label and a space. */
@Injectable()
export class ReplayBuffer implements OnModuleDestroy {
  private readonly keysBySession = new Map<string, Set<string>>();
  private readonly keeping = {
    ttl: KEPT_MS,
    onInsert: (_: unknown, key: string): void => {
      const label = labelOf(key);
      this.keysBySession.set(label, (this.keysBySession.get(label) ?? new Set<string>()).add(key));
    },
    dispose: (_: unknown, key: string): void => {
      const label = labelOf(key);
      const keys = this.keysBySession.get(label);
      if (keys?.delete(key) && keys.size === 0) this.keysBySession.delete(label);
    },
  };

  readonly events = new LRUCache<string, JsonText>({
    ...this.keeping,
    maxSize: MAX_LENGTH,
    sizeCalculation: (text) => text.length + OVERHEAD,
  });

  /** For each stream that has ended, the number of its last event. */
  readonly ends = new LRUCache<string, number>({ ...this.keeping, maxSize: 100_000, sizeCalculation: () => 1 });

  /** By themselves the caches free what has expired only when they are full. */
  private readonly timer = setInterval(() => {
    this.events.purgeStale();
    this.ends.purgeStale();
  }, PURGE_MS).unref();

  constructor(private readonly replicas: Replicas) {}

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }

  forget(sessionLabel: string): void {
    for (const key of this.keysBySession.get(sessionLabel) ?? []) {
      this.events.delete(key);
      this.ends.delete(key);
    }
  }

  newName(kind: string): string {
    return kind + this.replicas.self.id + randomBytes(RANDOM_BYTES).toString('hex');
  }
}
