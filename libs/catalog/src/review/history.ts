import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { AuditTrail } from '@toolway/changes';
import { describeError, Logger, mapInSlices } from '@toolway/environment';
import { ServersService, type Server } from '@toolway/servers';
import { DataSource, type EntityManager } from 'typeorm';
import { CatalogService } from '../catalog.service.ts';
import type { Offer } from '../offer.ts';
import { PersonalOffers } from '../personal-offers.ts';
import { printOf, wordingsIn } from './wording.ts';

const DELAY_MS = 200;
const RETRY_MS = 5000;
/** Keeps each statement short, since the embedded database answers nobody else meanwhile. */
const ROWS_AT_ONCE = 200;
const MAX_NAME_LENGTH = 1000;
const MAX_NAMED = 20;
const MAX_PAST_OF_ONE = 20;
const MAX_UNDECIDED_OF_SERVER = 50_000;

const ADD = `
  INSERT INTO versions (server_id, print, kind, name, text, state, is_current, seen_at)
  SELECT $1, print, kind, name, text, $2, true, $3
  FROM unnest($4::text[], $5::text[], $6::text[], $7::text[]) AS given (print, kind, name, text)
  ON CONFLICT (server_id, print) DO UPDATE SET is_current = true, seen_at = $3,
    state = CASE WHEN versions.decided_at IS NULL AND versions.state <> 'accepted' THEN $2 ELSE versions.state END
  RETURNING name, state`;

/** What was in force when reviews began counts as approved, so it stays accepted through a gap in the list. */
const RETIRE = `
  UPDATE versions SET is_current = false,
    state = CASE WHEN state = 'accepted' AND $3 THEN 'superseded' ELSE state END
  WHERE server_id = $1 AND print = ANY($2)`;

const PRUNE = `
  DELETE FROM versions WHERE server_id = $1 AND print IN (
    SELECT print FROM (
      SELECT print, is_current,
        row_number() OVER (PARTITION BY kind, name, is_current ORDER BY seen_at DESC) AS of_one,
        row_number() OVER (ORDER BY is_current DESC, seen_at DESC) AS of_server
      FROM versions WHERE server_id = $1 AND decided_at IS NULL) AS ranked
    WHERE (of_one > ${MAX_PAST_OF_ONE} AND NOT is_current) OR of_server > ${MAX_UNDECIDED_OF_SERVER})`;

/** Writes down each new wording, in the background. Whether one is held does not wait for that. */
@Injectable()
export class History {
  readonly events = new EventEmitter<{ recorded: [serverId: string] }>();
  /** By server id, the offers that have been written down. */
  private recorded = new Map<string, readonly Offer[]>();
  private writing = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isRunning = false;

  constructor(
    private readonly dataSource: DataSource,
    private readonly servers: ServersService,
    private readonly catalog: CatalogService,
    private readonly personal: PersonalOffers,
    private readonly trail: AuditTrail,
    private readonly logger: Logger,
  ) {
    catalog.events.on('changed', () => this.schedule(DELAY_MS));
    personal.events.on('changed', () => this.schedule(DELAY_MS));
  }

  start(): void {
    this.isRunning = true;
    this.schedule(DELAY_MS);
  }

  stop(): Promise<void> {
    this.isRunning = false;
    return this.flush();
  }

  /** Never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.writing = this.writing.then(() =>
      this.recordAll().catch((error: unknown) => {
        this.logger.warn({ cause: describeError(error) }, 'Cannot store the history of definitions; trying again');
        this.schedule(RETRY_MS);
      }),
    ));
  }

  private schedule(delayMs: number): void {
    if (this.isRunning) this.timer ??= setTimeout(() => void this.flush(), delayMs).unref();
  }

  /** Users' own tools are nobody else's business, unless an admin has asked to review them. */
  private offersOf({ id, perUser, review }: Server): Offer[] {
    if (!perUser) return [this.catalog.current.offers.get(id) ?? []].flat();
    return review === 'accept'
      ? []
      : this.personal.all.flatMap(({ serverId, offer }) => (serverId === id ? offer : []));
  }

  private async recordAll(): Promise<void> {
    const servers = this.servers.current;
    this.recorded = new Map(servers.map(({ id }) => [id, this.recorded.get(id) ?? []]));
    for (const server of servers) {
      const offers = this.offersOf(server);
      if (offers.every((offer) => this.recorded.get(server.id)?.includes(offer))) continue;
      const pending = await this.record(server, offers);
      this.recorded.set(server.id, offers);
      if (pending) await this.announce(server, pending);
    }
  }

  /** Resolves with the names of those that now wait for a review, or with nothing if nothing has changed. */
  private async record({ id, perUser }: Server, offers: Offer[]): Promise<string[] | undefined> {
    const wordings = new Map(
      await mapInSlices(offers.flatMap(wordingsIn), (one) => [printOf(one.kind, one.item), one] as const),
    );
    return this.dataSource.transaction(async (manager) => {
      // From the row, and under its lock: a replica that is behind must not accept what is by now to be held.
      const [server] = await manager.query<Pick<Server, 'review'>[]>(
        'SELECT review FROM servers WHERE id = $1 FOR NO KEY UPDATE',
        [id],
      );
      if (!server) return undefined;
      const current = await this.currentPrints(manager, id);
      const added = [...wordings].filter(([print]) => !current.has(print));
      // Other users' offers may be known only to other replicas.
      const gone = perUser ? [] : [...current].filter((print) => !wordings.has(print));
      if (added.length + gone.length === 0) return undefined;

      const [state, at, pending] = [
        server.review === 'accept' ? 'accepted' : 'pending',
        new Date(),
        new Array<string>(),
      ];
      for (let start = 0; start < added.length; start += ROWS_AT_ONCE) {
        const rows = added
          .slice(start, start + ROWS_AT_ONCE)
          .map(([print, { kind, item }]) => [
            print,
            kind,
            item.key.slice(0, MAX_NAME_LENGTH).replaceAll('\0', '\uFFFD'),
            item.text,
          ]);
        const columns = [0, 1, 2, 3].map((column) => rows.map((row) => row[column]));
        const written = await manager.query<{ name: string; state: string }[]>(ADD, [id, state, at, ...columns]);
        pending.push(...written.flatMap((row) => (row.state === 'pending' ? row.name : [])));
      }
      await manager.query(RETIRE, [id, gone, server.review === 'accept']);
      await manager.query(PRUNE, [id]);
      return pending;
    });
  }

  private async currentPrints(manager: EntityManager, serverId: string): Promise<Set<string>> {
    const rows = await manager.query<{ print: string }[]>(
      'SELECT print FROM versions WHERE server_id = $1 AND is_current',
      [serverId],
    );
    return new Set(rows.map(({ print }) => print));
  }

  private async announce({ id, name, review }: Server, pending: string[]): Promise<void> {
    this.events.emit('recorded', id);
    if (pending.length === 0) return;
    this.logger.warn({ server: name, definitions: pending.length, review }, 'Definitions wait for a review');
    const after = { review, count: pending.length, names: pending.slice(0, MAX_NAMED) };
    await this.trail.note(
      { kind: 'system', name: 'review' },
      { action: 'version.arrive', targetId: id, targetName: name, after },
    );
  }
}
