import { NameBook, type Catalog, type PersonalOffer } from '@toolway/catalog';
import { withRulesApplied, type Group } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import type { Settings } from '@toolway/settings';

/** The configuration and the catalog at one moment. Nothing in it ever changes. */
export interface Snapshot {
  readonly settings: Settings;
  /** By id, in order of name. */
  readonly servers: ReadonlyMap<string, Server>;
  /** With the members that their rules make. */
  readonly groups: ReadonlyMap<string, Group>;
  /** The servers whose instances some group chooses by tags. */
  readonly taggedServerIds: ReadonlySet<string>;
  readonly catalog: Catalog;
  /** In a user's: the snapshot that everyone has, and the servers whose offers differ from it. */
  readonly base?: { readonly snapshot: Snapshot; readonly serverIds: ReadonlySet<string> };
}

export function snapshotOf(
  settings: Settings,
  servers: readonly Server[],
  groups: readonly Group[],
  catalog: Catalog,
): Snapshot {
  const whole = groups.map((group) => withRulesApplied(group, servers));
  const tagged = whole.flatMap(({ members }) => members.filter(({ tags }) => Object.keys(tags).length > 0));
  return {
    settings,
    servers: new Map(servers.map((server) => [server.id, server])),
    groups: new Map(whole.map((group) => [group.id, group])),
    taggedServerIds: new Set(tagged.map(({ serverId }) => serverId)),
    catalog,
  };
}

/** As a user has it. Names that everyone has stay as they are, so a user's own tools are the ones to yield. */
export function withOffers(snapshot: Snapshot, personal: readonly PersonalOffer[]): Snapshot {
  const { settings, servers, groups, catalog } = snapshot;
  const offers = new Map([...catalog.offers, ...personal.map(({ serverId, offer }) => [serverId, offer] as const)]);
  const serverIds = new Set(personal.map(({ serverId }) => serverId));
  const sources = {
    servers: [...serverIds].flatMap((id) => servers.get(id) ?? []),
    groups: [...groups.values()],
    offers,
    settings,
  };
  const names = new NameBook(sources, catalog.names, new Map(), true);
  return { ...snapshot, catalog: { ...catalog, offers, names }, base: { snapshot, serverIds } };
}

/** As it would be with this group in place of all others. */
export function withOnlyGroup({ settings, servers, catalog }: Snapshot, group: Group): Snapshot {
  const sources = { servers: [...servers.values()], groups: [group], offers: catalog.offers, settings };
  const hasAlias = group.members.some(({ alias }) => alias);
  const names = hasAlias ? new NameBook(sources, catalog.names, new Map()) : catalog.names;
  return snapshotOf(settings, sources.servers, sources.groups, { ...catalog, names });
}
