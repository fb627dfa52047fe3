import { Injectable } from '@nestjs/common';
import { HubError, timeOrNull, type Account } from '@toolway/access';
import { differencesOf, Hinter, History, VersionEntity, visible } from '@toolway/catalog';
import { mapInSlices } from '@toolway/environment';
import { parseJson, type JsonObject } from '@toolway/protocol';
import type { Page } from '@toolway/rest';
import { entriesOf, ViewsService, type Snapshot } from '@toolway/view';
import { Any, DataSource } from 'typeorm';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import { pageOfVersions } from './version-pages.ts';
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

  async list(query: VersionsQuery): Promise<Page<ShownVersion>> {
    const serverId = query.server === undefined ? undefined : this.edits.current.servers.get(query.server).id;
    await this.history.flush();
    const page = await pageOfVersions(this.dataSource.manager, serverId, query);
    const namesakes = await this.namesakesOf(page.items);
    return {
      ...page,
      items: await mapInSlices(page.items, (row) => this.shown(row, predecessorAmong(namesakes, row))),
    };
  }

  async get(id: string): Promise<VersionDetail> {
    const { manager } = this.dataSource;
    const version = await manager.findOneBy(VersionEntity, keyOf(id));
    if (!version) throw noVersion(id);
    const earlier = predecessorAmong(await this.namesakesOf([version]), version);
    const before = (earlier && (await manager.findOneBy(VersionEntity, keyOf(idOf(earlier))))) ?? undefined;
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

  private namesakesOf(rows: readonly VersionEntity[]): Promise<VersionEntity[]> {
    const where = { serverId: Any([...printsByServer(rows).keys()]), name: Any(rows.map(({ name }) => name)) };
    return this.dataSource.manager.find(VersionEntity, { select: WITHOUT_TEXT, where });
  }

  private shown(version: VersionEntity, before: VersionEntity | undefined): ShownVersion {
    const { kind, name, state, isCurrent, decidedBy, text } = version;
    const { servers, catalog } = this.views.snapshot;
    const owner = servers.get(version.serverId);
    const server = owner?.name ?? '';
    return {
      id: idOf(version),
      server,
      kind,
      name: visible(name),
      state,
      isCurrent,
      isHeld: owner !== undefined && catalog.verdicts.holdsPrint(owner, version.print),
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
