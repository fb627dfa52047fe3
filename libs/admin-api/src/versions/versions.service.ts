import { Injectable } from '@nestjs/common';
import { HubError, timeOrNull, type Account } from '@toolway/access';
import { differencesOf, Hinter, History, VersionEntity, visible } from '@toolway/catalog';
import { mapInSlices } from '@toolway/environment';
import { parseJson, type JsonObject } from '@toolway/protocol';
import { pageOf, type Page } from '@toolway/rest';
import { entriesOf, ViewsService, type Snapshot } from '@toolway/view';
import { Any, DataSource, type EntityManager } from 'typeorm';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import type { ShownVersion, VersionDetail, VersionsQuery } from './version.schema.ts';

const MAX_NAMED = 20;
const ID = /^([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.([\w-]{43})$/;
const WITHOUT_TEXT = {
  serverId: true,
  print: true,
  kind: true,
  name: true,
  state: true,
  isCurrent: true,
  seenAt: true,
} as const;

type Key = Pick<VersionEntity, 'serverId' | 'print'>;

const idOf = ({ serverId, print }: Key): string => `${serverId}.${print}`;
const noVersion = (id: string): HubError => new HubError('not_found', `There is no version ${quoted(id)}.`);

function keyOf(id: string): Key {
  const [, serverId, print] = ID.exec(id) ?? [];
  if (serverId === undefined || print === undefined) throw noVersion(id);
  return { serverId, print };
}

function printsByServer(keys: readonly Key[]): Map<string, string[]> {
  const prints = new Map<string, string[]>();
  for (const { serverId, print } of keys) if (!prints.get(serverId)?.push(print)) prints.set(serverId, [print]);
  return prints;
}

/** Of the other wordings of the same thing, the latest that was let through, and came before this one if any did. */
const predecessorAmong = (others: readonly VersionEntity[], version: VersionEntity): VersionEntity | undefined =>
  others
    .filter(
      ({ serverId, kind, name, print, state }) =>
        serverId === version.serverId &&
        kind === version.kind &&
        name === version.name &&
        print !== version.print &&
        state !== 'pending' &&
        state !== 'rejected',
    )
    .filter(({ seenAt }) => version.state === 'pending' || seenAt <= version.seenAt)
    .sort((a, b) => b.seenAt.getTime() - a.seenAt.getTime())[0];

/** The history of what servers have said, and admins' decisions on it. */
@Injectable()
export class VersionsService {
  private readonly hinters = new WeakMap<Snapshot, Hinter>();

  constructor(
    private readonly dataSource: DataSource,
    private readonly history: History,
    private readonly edits: Edits,
    private readonly views: ViewsService,
  ) {}

  async list({ server, kind, name, state, waiting, ...query }: VersionsQuery): Promise<Page<ShownVersion>> {
    const serverId = server === undefined ? undefined : this.edits.current.servers.get(server).id;
    const { manager } = this.dataSource;
    await this.history.flush();
    const filters = Object.entries({
      serverId,
      kind,
      name,
      state,
      ...(waiting && { state: 'pending', isCurrent: true }),
    });
    const rows = await manager.find(VersionEntity, {
      select: WITHOUT_TEXT,
      where: Object.fromEntries(filters.filter(([, value]) => value !== undefined)),
    });
    const isWaiting = (row: VersionEntity): boolean =>
      row.state === 'pending' && row.isCurrent && this.serverOf(row)?.review !== 'accept';
    const page = pageOf(
      rows.filter((row) => (state ?? row.state) === row.state && (waiting ?? isWaiting(row)) === isWaiting(row)),
      query,
      {
        orders: { seenAt: ({ seenAt }) => seenAt.getTime(), name: (row) => row.name },
        idOf: (row) => idOf(row),
        textOf: (row) => `${this.serverOf(row)?.name ?? ''} ${row.name}`,
        show: (row) => row,
      },
    );
    const whole = new Map((await this.read(manager, page.items)).map((row) => [idOf(row), row]));
    const namesakes = await this.namesakesOf(page.items);
    const found = page.items.flatMap((row) => whole.get(idOf(row)) ?? []);
    return { ...page, items: await mapInSlices(found, (row) => this.shown(row, predecessorAmong(namesakes, row))) };
  }

  async get(id: string): Promise<VersionDetail> {
    const { manager } = this.dataSource;
    const [version] = await this.read(manager, [keyOf(id)]);
    if (!version) throw noVersion(id);
    const earlier = predecessorAmong(await this.namesakesOf([version]), version);
    const [before] = earlier ? await this.read(manager, [earlier]) : [];
    return {
      ...this.shown(version, before),
      definition: parseJson(version.text) as JsonObject,
      comparedWith: before ? idOf(before) : null,
      differences: differencesOf(before?.text, version.text),
    };
  }

  /** By ids, and never "all that wait": the server may have said something else since the admin has read it. */
  decide(account: Account, state: 'approved' | 'rejected', ids: readonly string[]): Promise<void> {
    const keys = ids.map(keyOf);
    return this.edits.write(account, async ({ change, stored }) => {
      const { manager } = change;
      for (const [serverId, prints] of printsByServer(keys)) {
        const where = { serverId, print: Any(prints) };
        const rows = await manager.find(VersionEntity, { select: WITHOUT_TEXT, where });
        const known = new Set(rows.map(({ print }) => print));
        const lost = prints.find((print) => !known.has(print));
        if (lost !== undefined) throw noVersion(idOf({ serverId, print: lost }));
        await manager.update(VersionEntity, where, { state, decidedBy: change.actor.name, decidedAt: new Date() });
        const after = {
          count: rows.length,
          versions: rows.slice(0, MAX_NAMED).map((row) => ({ id: idOf(row), kind: row.kind, name: row.name })),
        };
        const action = state === 'approved' ? 'version.approve' : 'version.reject';
        change.audit({
          action,
          targetId: serverId,
          targetName: stored.servers.get(serverId).name,
          before: null,
          after,
        });
      }
    });
  }

  private async read(manager: EntityManager, keys: readonly Key[]): Promise<VersionEntity[]> {
    const where = [...printsByServer(keys)].map(([serverId, prints]) => ({ serverId, print: Any(prints) }));
    return where.length > 0 ? manager.findBy(VersionEntity, where) : [];
  }

  private namesakesOf(rows: readonly VersionEntity[]): Promise<VersionEntity[]> {
    const where = { serverId: Any([...printsByServer(rows).keys()]), name: Any(rows.map(({ name }) => name)) };
    return this.dataSource.manager.find(VersionEntity, { select: WITHOUT_TEXT, where });
  }

  private serverOf({ serverId }: Key) {
    return this.views.snapshot.servers.get(serverId);
  }

  private shown(version: VersionEntity, before: VersionEntity | undefined): ShownVersion {
    const { kind, name, state, isCurrent, decidedBy, text } = version;
    const { name: server = '', review } = this.serverOf(version) ?? {};
    return {
      id: idOf(version),
      server,
      kind,
      name: visible(name),
      state,
      isCurrent,
      isHeld: state === 'rejected' || (review === 'hold' && state !== 'approved' && state !== 'accepted'),
      isNew: !before,
      seenAt: version.seenAt.toISOString(),
      decidedBy,
      decidedAt: timeOrNull(version.decidedAt?.getTime()),
      hints: this.hinter.hintsFor(server, name, text),
    };
  }

  private get hinter(): Hinter {
    const { snapshot } = this.views;
    const tools = () =>
      [...snapshot.servers.values()].flatMap(({ id, name: server }) =>
        entriesOf(snapshot, id, 'tools').map(({ key, name }) => ({ server, name: key, publicName: name })),
      );
    const hinter = this.hinters.get(snapshot) ?? new Hinter(tools());
    this.hinters.set(snapshot, hinter);
    return hinter;
  }
}
