import { BlockList, isIP } from 'node:net';
import { LRUCache } from 'lru-cache';

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Addresses and CIDR ranges. */
export class Networks {
  private readonly blocks = new BlockList();
  private readonly verdicts = new LRUCache<string, boolean>({
    max: 1024,
    // A client that says "localhost" does not choose which of the two loopback addresses it comes from.
    memoMethod: (address) => this.covers(address) || (address === '::1' && this.covers('127.0.0.1')),
  });

  constructor(readonly list: readonly string[]) {
    for (const [address = '', prefix] of list.map((network) => network.split('/'))) {
      if (prefix === undefined) this.blocks.addAddress(address, familyOf(address));
      else this.blocks.addSubnet(address, Number(prefix), familyOf(address));
    }
  }

  has(address: string): boolean {
    return this.verdicts.memo(address);
  }

  private covers(address: string): boolean {
    return this.blocks.check(address, familyOf(address));
  }
}
