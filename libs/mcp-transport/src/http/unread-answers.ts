import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { JsonText } from '@toolway/protocol';

/** A shorter answer fits into the system's buffer for its connection, and is not worth counting. */
const COUNTED_LENGTH = 2 ** 16;
const MAX_UNREAD_PER_PRINCIPAL = 256 * 2 ** 20;

interface Backlog {
  /** Oldest first. */
  readonly lengths: Map<ServerResponse, number>;
  total: number;
}

/**
 * Bounds the answers that wait for a principal to read them. Each has a response of its own, so no stream's limit sees
 * them all, and their requests no longer count as open.
 */
@Injectable()
export class UnreadAnswers {
  private readonly backlogs = new Map<string, Backlog>();

  /** Counts an answer that is about to be sent until its response closes, and cuts the oldest ones to make room. */
  add(principalId: string, response: ServerResponse, answer: JsonText | undefined): void {
    if (answer === undefined || answer.length < COUNTED_LENGTH || response.destroyed) return;
    const backlog: Backlog = this.backlogs.get(principalId) ?? { lengths: new Map(), total: 0 };
    for (const oldest of backlog.lengths.keys()) {
      if (backlog.total + answer.length <= MAX_UNREAD_PER_PRINCIPAL) break;
      this.release(principalId, oldest);
      oldest.destroy();
    }
    backlog.lengths.set(response, answer.length);
    backlog.total += answer.length;
    this.backlogs.set(principalId, backlog);
    response.once('close', this.release.bind(this, principalId, response));
  }

  private release(principalId: string, response: ServerResponse): void {
    const backlog = this.backlogs.get(principalId);
    if (!backlog) return;
    backlog.total -= backlog.lengths.get(response) ?? 0;
    backlog.lengths.delete(response);
    if (backlog.lengths.size === 0) this.backlogs.delete(principalId);
  }
}
