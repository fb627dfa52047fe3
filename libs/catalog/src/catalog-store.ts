import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { describeError, Logger, mapInSlices } from '@toolway/environment';
import type { JsonText } from '@toolway/protocol';
import { Errands, type Errand } from '@toolway/replicas';
import { DataSource } from 'typeorm';
import { CatalogEntity, YieldedNameEntity } from './catalog.entity.ts';
import { ALL_KINDS, type Kind } from './kinds.ts';
import type { Yielded } from './name-book.ts';
import { storedItem, type Offer } from './offer.ts';

const SAVE_DELAY_MS = 200;
const RETRY_MS = 5000;

interface StoredOffer extends Omit<Offer, 'lists'> {
  lists: Partial<Record<Kind, { items: JsonText[]; problems: readonly string[] }>>;
}

function mapLists<From, To>(
  lists: Partial<Record<Kind, From>>,
  map: (list: From, kind: Kind) => To,
): Partial<Record<Kind, To>> {
  return Object.fromEntries(ALL_KINDS.flatMap((kind) => (lists[kind] ? [[kind, map(lists[kind], kind)]] : [])));
}

function write(offer: Offer): string {
  const lists = mapLists(offer.lists, ({ items, problems }) => ({ items: items.map(({ text }) => text), problems }));
  return JSON.stringify({ ...offer, lists });
}

function read(text: string): Offer {
  const stored = JSON.parse(text) as StoredOffer;
  const lists = mapLists(stored.lists, ({ items, problems }, kind) => {
    return { items: items.map((item) => storedItem(kind, item)), problems };
  });
  return { ...stored, instructions: stored.instructions, readFrom: stored.readFrom, lists };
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
    const rows = await this.dataSource.manager.find(CatalogEntity);
    return new Map(rows.map(({ serverId, offer }) => [serverId, read(offer)]));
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
    // Apart from sending them, since each of the two holds up calls for a large list.
    const rows = await mapInSlices(offers, ([serverId, offer]) => [serverId, write(offer)]);
    await this.dataSource.transaction(async (manager) => {
      for (const row of rows) {
        // The server may have been deleted meanwhile.
        await manager.query(
          `INSERT INTO catalogs SELECT id, $2 FROM servers WHERE id = $1
           ON CONFLICT (server_id) DO UPDATE SET offer = excluded.offer`,
          row,
        );
      }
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
