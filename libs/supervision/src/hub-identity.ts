import { Injectable } from '@nestjs/common';
import { Secrets } from '@toolway/database';

/** What the hub calls itself in `x-toolway-via`, so that it knows a request of its own when one comes back. */
@Injectable()
export class HubIdentity {
  /** The same on every replica. */
  readonly id: string;

  constructor(secrets: Secrets) {
    this.id = secrets.deriveLastingKey('hub id').toString('hex', 0, 8);
  }
}
