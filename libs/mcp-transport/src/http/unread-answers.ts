import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { JsonText, Reply } from '@toolway/protocol';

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

  /** Waits for the answer of a REST call and counts it. The call has a timeout of its own, so the socket has none. */
  async waitFor(principalId: string, response: ServerResponse, answering: () => Promise<Reply>): Promise<Reply> {
    const { socket } = response;
    const timeoutMs = socket?.timeout ?? 0;
    socket?.setTimeout(0);
    try {
      const answer = await answering();
      this.add(principalId, response, answer.text);
      return answer;
    } finally {
      // Or an answer that is never read would be kept for good.
      socket?.setTimeout(timeoutMs);
    }
  }

  private release(principalId: string, response: ServerResponse): void {
    const backlog = this.backlogs.get(principalId);
    if (!backlog) return;
    backlog.total -= backlog.lengths.get(response) ?? 0;
    backlog.lengths.delete(response);
    if (backlog.lengths.size === 0) this.backlogs.delete(principalId);
  }
}
