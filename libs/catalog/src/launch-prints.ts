import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Secrets } from '@toolway/database';
import { connectionOf, instancesOf, type Server } from '@toolway/servers';

/** Tells whether a stored offer was read from a server as it is now defined. A print gives away none of its secrets. */
@Injectable()
export class LaunchPrints {
  constructor(private readonly secrets: Secrets) {}

  of(server: Server): string {
    const first = instancesOf(server).find(({ enabled }) => enabled);
    const launch = JSON.stringify(first ? connectionOf(server.connection, first) : server.connection);
    return createHmac('sha256', this.secrets.deriveKey('launch prints')).update(launch).digest('base64url');
  }
}
