import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { describeError, Logger } from '@toolway/environment';
import { Errands, type Errand } from '@toolway/replicas';
import { DataSource, type EntityManager } from 'typeorm';
import { CatalogEntity, YieldedNameEntity } from './catalog.entity.ts';
import type { Yielded } from './name-book.ts';
import type { Offer } from './offer.ts';
import { offerOf, partsOf, type OfferParts } from './stored-offer.ts';

const SAVE_DELAY_MS = 200;
const RETRY_MS = 5000;

/** The server may have been deleted meanwhile. */
const PUT_PART = `
  INSERT INTO catalogs SELECT id, $2, $3 FROM servers WHERE id = $1
  ON CONFLICT (server_id, position) DO UPDATE SET part = excluded.part`;

const DROP_LEFTOVERS = `
  DELETE FROM catalogs USING unnest($1::uuid[], $2::integer[]) AS written (id, count)
  WHERE server_id = id AND position >= count`;

/** Says how many parts that took. */
async function put(manager: EntityManager, serverId: string, offer: Offer): Promise<number> {
  const parts = partsOf(offer);
  // Or a deletion of the server could wait for its first part, while a new part waits for the server.
  if (parts.length > 1) await manager.query('SELECT FROM servers WHERE id = $1 FOR KEY SHARE', [serverId]);
  for (const [position, part] of parts.entries())
    await manager.query(PUT_PART, [serverId, position, JSON.stringify(part)]);
  return parts.length;
}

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
    // In order, so that two replicas take their locks in the same order.
    const offers = [...this.unsaved].sort(([a], [b]) => (a < b ? -1 : 1));
    const yields = [...this.yielded].flatMap(([namespace, ids]) => Array.from(ids, (claim) => ({ namespace, claim })));
    if (offers.length === 0 && yields.length === this.storedYields) return;
    await this.dataSource.transaction(async (manager) => {
      const counts: number[] = [];
      for (const [serverId, offer] of offers) counts.push(await put(manager, serverId, offer));
      await manager.query(DROP_LEFTOVERS, [offers.map(([serverId]) => serverId), counts]);
      if (yields.length === this.storedYields) return;
      await manager.query(
        'INSERT INTO yielded_names SELECT * FROM unnest($1::text[], $2::text[]) ORDER BY 1, 2 ON CONFLICT DO NOTHING',
        [yields.map(({ namespace }) => namespace), yields.map(({ claim }) => claim)],
      );
    });
    if (yields.length !== this.storedYields) this.news.tell(yields);
    this.storedYields = yields.length;
    for (const [serverId, offer] of offers) if (this.unsaved.get(serverId) === offer) this.unsaved.delete(serverId);
  }
}
