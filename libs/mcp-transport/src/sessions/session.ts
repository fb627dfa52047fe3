import { randomBytes } from 'node:crypto';
import type { Tally } from '@toolway/dispatch';
import type { JsonText, Revision } from '@toolway/protocol';
import type { EventStream } from '../http/event-stream.ts';
import type { OpenRequest } from '../open-request.ts';
import type { SessionFacts, SessionOwner } from './session-ids.ts';

export const newLabel = (): string => randomBytes(9).toString('base64url');

/** A client between its `initialize` and its leaving. An `sse` session lasts as long as its stream. */
export class Session implements Tally, SessionOwner {
  readonly label: string;
  readonly principalId: string;
  readonly endpointId: string;
  readonly firstExpiry: number;
  revision: Revision;
  searches = 0;
  calls = 0;
  usedAt = Date.now();
  /** The expiry that another replica would find for it. */
  storedExpiry: number;
  /** The fingerprint of the tools that the client last knew of; empty when that is not known. */
  knownTools: string | undefined;
  /** Carries what belongs to no request. */
  stream: EventStream | undefined;
  requests: Set<OpenRequest> | undefined;

  constructor(
    readonly id: string,
    readonly transport: 'http' | 'sse',
    /** The endpoint as the client wrote it. */
    readonly path: string,
    facts: SessionFacts,
    owner: SessionOwner,
  ) {
    this.label = facts.label;
    this.revision = facts.revision;
    this.firstExpiry = this.storedExpiry = facts.firstExpiry;
    this.principalId = owner.principalId;
    this.endpointId = owner.endpointId;
  }

  get isBusy(): boolean {
    return this.stream !== undefined || Boolean(this.requests?.size);
  }

  notify(message: JsonText): void {
    this.stream?.offer(message);
  }
}
