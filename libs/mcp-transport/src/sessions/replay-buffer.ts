import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { JsonText } from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import { LRUCache } from 'lru-cache';

const MAX_LENGTH = 64 * 2 ** 20;
const KEPT_MS = 5 * 60_000;
const OVERHEAD = 200;
const RANDOM_BYTES = 8;

/** The id of the replica that keeps the events of the feed with this name. */
export const keeperOf = (name: string): string => name.slice(1, -2 * RANDOM_BYTES);

/** The latest events of all resumable streams, within one bound. Keys begin with their session's label. */
@Injectable()
export class ReplayBuffer {
  readonly events = new LRUCache<string, JsonText>({
    maxSize: MAX_LENGTH,
    sizeCalculation: (text) => text.length + OVERHEAD,
    ttl: KEPT_MS,
  });

  /** For each stream that has ended, the number of its last event. */
  readonly ends = new LRUCache<string, number>({ maxSize: 100_000, sizeCalculation: () => 1, ttl: KEPT_MS });

  constructor(private readonly replicas: Replicas) {}

  newName(kind: string): string {
    return kind + this.replicas.self.id + randomBytes(RANDOM_BYTES).toString('hex');
  }
}
