import type { PersonalOffers } from '@toolway/catalog';
import { LRUCache } from 'lru-cache';
import { withOffers, type Snapshot } from './snapshot.ts';

/** In all variants together. Each holds a little for every server, and for every item of its user's own. */
const MAX_ITEMS = 500_000;

/** The variants of one snapshot that hold users' own offers. Users whose offers are equal share one, with its views. */
export class PersonalSnapshots {
  private readonly keysByUser = new Map<string, string>();
  private readonly byKey = new LRUCache<string, Snapshot>({ maxSize: MAX_ITEMS });

  constructor(
    private readonly shared: Snapshot,
    private readonly offers: PersonalOffers,
  ) {}

  of(userId: string): Snapshot {
    const knownKey = this.keysByUser.get(userId);
    const known = knownKey === '' ? this.shared : knownKey && this.byKey.get(knownKey);
    if (known) return known;
    const personal = this.offers.allOf(userId);
    const key = personal.map(({ print }) => print).join();
    this.keysByUser.set(userId, key);
    if (key === '') return this.shared;
    const snapshot = this.byKey.get(key) ?? withOffers(this.shared, personal);
    const lists = personal.flatMap(({ offer }) => Object.values(offer.lists));
    const size = lists.reduce((sum, { items }) => sum + items.length, this.shared.servers.size);
    this.byKey.set(key, snapshot, { size: Math.min(size + 1, MAX_ITEMS) });
    return snapshot;
  }

  forget(userId: string): void {
    this.keysByUser.delete(userId);
  }
}
