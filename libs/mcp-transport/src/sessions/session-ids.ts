import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Secrets } from '@toolway/database';
import type { JsonObject, Revision } from '@toolway/protocol';

/** What an id carries, so that any replica can rebuild the session. */
export interface SessionFacts {
  readonly label: string;
  /** The id of the replica on which it opened. */
  readonly home: string;
  readonly revision: Revision;
  readonly capabilities: JsonObject;
  /** Until this time the id is good by itself, with no stored row. */
  readonly firstExpiry: number;
}

/** Whose session it is, and where. An id opens only for the pair that it was sealed for. */
export interface SessionOwner {
  readonly principalId: string;
  readonly endpointId: string;
}

@Injectable()
export class SessionIds {
  private readonly key: Buffer;

  constructor(secrets: Secrets) {
    // Sessions outlive a rotation of the secret key: an id opens nothing without its owner's credential.
    this.key = secrets.deriveLastingKey('session ids');
  }

  seal(facts: SessionFacts, owner: SessionOwner): string {
    return this.signed(Buffer.from(JSON.stringify(facts)).toString('base64url'), owner);
  }

  open(id: string, owner: SessionOwner): SessionFacts | undefined {
    const [content = ''] = id.split('.', 1);
    const given = Buffer.from(id);
    const expected = Buffer.from(this.signed(content, owner));
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    return JSON.parse(Buffer.from(content, 'base64url').toString()) as SessionFacts;
  }

  private signed(content: string, { principalId, endpointId }: SessionOwner): string {
    const signature = createHmac('sha256', this.key).update(JSON.stringify([content, principalId, endpointId]));
    return `${content}.${signature.digest('base64url')}`;
  }
}
