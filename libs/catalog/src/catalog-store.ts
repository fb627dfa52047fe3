import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { Errands, type Errand } from '@toolway/replicas';
import { DataSource } from 'typeorm';
import { CatalogEntity, YieldedNameEntity } from './catalog.entity.ts';
import type { Yielded } from './name-book.ts';
import type { Offer } from './offer.ts';
import { offerOf, partsOf, type OfferParts } from './stored-offer.ts';

const SAVE_DELAY_MS = 200;
const RETRY_MS = 5000;

type Yield = Pick<YieldedNameEntity, 'namespace' | 'claim'>;

/** Keeps the catalog across restarts. It writes in the background, so lists never wait for the database. */
@Injectable()
export class CatalogStore {
  /** `yielded`: another replica has added to it. */
  readonly events = new EventEmitter<{ yielded: [] }>();
  readonly yielded: Yielded = new Map();
  private readonly news: Errand<Yield[]>;
  private storedYields = 0;
  private readonly unsaved = new Map<string, Offer>();
  private saving = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
    errands: Errands,
  ) {
    this.news = errands.define('names.yielded', (yields: Yield[]) => {
      if (this.note(yields) > 0) this.events.emit('yielded');
    });
  }

  async load(): Promise<Map<string, Offer>> {
    this.storedYields = this.note(await this.dataSource.manager.find(YieldedNameEntity));
    const rows = await this.dataSource.manager.find(CatalogEntity, { order: { serverId: 'ASC', position: 'ASC' } });
    const parts = new Map<string, OfferParts>();
    for (const { serverId, part } of rows) {
      const earlier = parts.get(serverId);
      if (earlier) earlier.push(JSON.parse(part) as OfferParts[1]);
      else parts.set(serverId, [JSON.parse(part) as OfferParts[0]]);
    }
    return new Map(Array.from(parts, ([serverId, own]) => [serverId, offerOf(own)]));
  }

  /** Stores these offers soon, together with what `yielded` has gained. */
  save(offers: Iterable<[string, Offer]>): void {
    for (const [serverId, offer] of offers) this.unsaved.set(serverId, offer);
    this.timer ??= setTimeout(() => void this.flush(), SAVE_DELAY_MS).unref();
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.saving = this.saving.then(() =>
      this.store().catch((error: unknown) => {
        this.logger.warn({ cause: describeError(error) }, 'Cannot store the catalog; trying again');
        this.timer ??= setTimeout(() => void this.flush(), RETRY_MS).unref();
      }),
    ));
  }

  /** Says how many of them were new. */
  private note(yields: readonly Yield[]): number {
    const added = yields.filter(({ namespace, claim }) => !this.yielded.get(namespace)?.has(claim));
    for (const { namespace, claim } of added) {
      this.yielded.set(namespace, (this.yielded.get(namespace) ?? new Set<string>()).add(claim));
    }
    return added.length;
  }

  private async store(): Promise<void> {
    const offers = [...this.unsaved];
    // First, so that no offer is stored without the names that it had to yield.
    await this.storeYields();
    for (const [serverId, offer] of offers) {
      await this.storeOffer(serverId, offer);
      if (this.unsaved.get(serverId) === offer) this.unsaved.delete(serverId);
    }
  }

  private async storeYields(): Promise<void> {
    const yields = [...this.yielded].flatMap(([namespace, ids]) => Array.from(ids, (claim) => ({ namespace, claim })));
    if (yields.length === this.storedYields) return;
    // In order, so that two replicas take their locks in the same order.
    await this.dataSource.query(
      'INSERT INTO yielded_names SELECT * FROM unnest($1::text[], $2::text[]) ORDER BY 1, 2 ON CONFLICT DO NOTHING',
      [yields.map(({ namespace }) => namespace), yields.map(({ claim }) => claim)],
    );
    this.news.tell(yields);
    this.storedYields = yields.length;
  }

  /** Under the lock of one server alone, so that it can be part of no deadlock with a change or another replica. */
  private storeOffer(serverId: string, offer: Offer): Promise<void> {
    return this.dataSource.transaction(async (manager) => {
      const found = await manager.query<unknown[]>('SELECT id FROM servers WHERE id = $1 FOR NO KEY UPDATE', [
        serverId,
      ]);
      if (found.length === 0) return;
      await manager.delete(CatalogEntity, { serverId });
      for (const [position, part] of partsOf(offer).entries())
        await manager.insert(CatalogEntity, { serverId, position, part: JSON.stringify(part) });
    });
  }
}
