import type { PersonalOffers } from '@toolway/catalog';
import { LRUCache } from 'lru-cache';
import { withOffers, type Snapshot } from './snapshot.ts';

/** In all snapshots together, since each has names and entries of its own for the whole catalog. */
const MAX_ITEMS = 250_000;

/** The variants of one snapshot that hold users' own offers. Users whose offers are equal share one, with its views. */
export class PersonalSnapshots {
  private readonly keysByUser = new Map<string, string>();
  private readonly byKey = new LRUCache<string, Snapshot>({
    maxSize: MAX_ITEMS,
    sizeCalculation: ({ catalog }) => {
      const items = [...catalog.offers.values()]
        .flatMap(({ lists }) => Object.values(lists))
        .reduce((sum, { items }) => sum + items.length, 100);
      return Math.min(items, MAX_ITEMS);
    },
  });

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
    this.byKey.set(key, snapshot);
    return snapshot;
  }

  forget(userId: string): void {
    this.keysByUser.delete(userId);
  }
}
