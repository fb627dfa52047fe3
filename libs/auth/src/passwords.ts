import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import bcrypt from 'bcrypt';
import pLimit from 'p-limit';
import { z } from 'zod';

const COST = 12;
const MAX_WAITING = 50;
const MAX_BYTES = 72;
const TOO_LONG = `must be at most ${MAX_BYTES} bytes, the limit of bcrypt`;

export const passwordSchema = z
  .string()
  .min(8, 'must be at least 8 characters')
  .max(MAX_BYTES, { error: TOO_LONG, abort: true })
  .refine((text) => Buffer.byteLength(text) <= MAX_BYTES, TOO_LONG);

/** Hashes one password at a time, off the main thread, so that calls keep a core and libuv's other threads. */
@Injectable()
export class Passwords {
  private readonly queue = pLimit(1);

  hash(password: string): Promise<string> {
    return this.inTurn(() => bcrypt.hash(password, COST));
  }

  /** A refusal takes as long with no hash, or a cheap one from a file, so its time tells nothing of the name. */
  matches(password: string, hash: string | null | undefined): Promise<boolean> {
    return this.inTurn(async () => {
      // PHP's name for the same algorithm.
      if (hash && (await bcrypt.compare(password, hash.replace(/^\$2y/, '$2b')))) return true;
      if (!hash) await bcrypt.hash(password, COST);
      // Each cost doubles the work, so these add up to what is missing.
      else for (let cost = bcrypt.getRounds(hash); cost < COST; cost++) await bcrypt.hash(password, cost);
      return false;
    });
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    if (this.queue.pendingCount < MAX_WAITING) return this.queue(work);
    const message = 'Too many passwords are waiting to be checked. Try again shortly.';
    throw new HubError('too_many_requests', message, { 'retry-after': '10' });
  }
}
