import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { Injectable } from '@nestjs/common';

/** The system's own. A test puts another in its place. */
@Injectable()
export class Resolver {
  addressesOf(host: string): Promise<LookupAddress[]> {
    return lookup(host, { all: true });
  }
}
