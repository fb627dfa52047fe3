import { CONNECT_TOOL, type Kind } from '@toolway/catalog';
import type { Member } from '@toolway/groups';
import type { Server } from '@toolway/servers';
import type { Mode } from '@toolway/settings';
import type { Endpoint } from './endpoint.ts';
import { Entry, isReadOnly } from './entry.ts';
import { overrideFinder } from './overrides.ts';
import { overlaid, sectionOf, type Section } from './section.ts';
import { selects } from './selection.ts';
import type { Snapshot } from './snapshot.ts';

/** What an endpoint holds, whoever asks. */
export class Scope {
  readonly mode: Mode;
  readonly members: readonly { readonly server: Server; readonly member?: Member }[];
  /** It stands for one server, whose names, URIs and instructions are left as they are. */
  readonly isDirect: boolean;
  private byServer: ReadonlyMap<Server, Member | undefined> | undefined;
  private readonly sections = new Map<Kind, Section>();

  constructor(
    private readonly snapshot: Snapshot,
    private readonly endpoint: Endpoint,
    /** The same endpoint's in the snapshot's base. */
    private readonly shared?: Scope,
  ) {
    const { groupId, serverId, mode } = endpoint;
    const { groups, servers, settings } = snapshot;
    this.isDirect = serverId !== undefined && mode === undefined;
    if (groupId !== undefined) {
      const group = groups.get(groupId);
      this.mode = mode ?? group?.mode ?? 'all';
      this.members = (group?.members ?? []).flatMap((member) => {
        const server = servers.get(member.serverId);
        return server ? { server, member } : [];
      });
    } else {
      this.mode = mode ?? (serverId === undefined ? settings['routing.globalMode'] : 'all');
      this.members = [...servers.values()]
        .filter(({ id }) => serverId === undefined || id === serverId)
        .map((server) => ({ server }));
    }
  }

  memberOf(server: Server): Member | undefined {
    this.byServer ??= new Map(this.members.map(({ server, member }) => [server, member]));
    return this.byServer.get(server);
  }

  section(kind: Kind): Section {
    let section = this.sections.get(kind);
    if (!section) this.sections.set(kind, (section = this.build(kind)));
    return section;
  }

  private build(kind: Kind): Section {
    const { shared, members } = this;
    const { base } = this.snapshot;
    if (!shared || !base) return sectionOf(this.entriesOf(kind, members));
    const own = members.filter(({ server }) => base.serverIds.has(server.id));
    return overlaid(shared.section(kind), sectionOf(this.entriesOf(kind, own)), base.serverIds);
  }

  private entriesOf(kind: Kind, members: Scope['members']): Entry[] {
    const { offers, names, verdicts } = this.snapshot.catalog;
    const isNamed = kind === 'tools' || kind === 'prompts';
    const hubNames = isNamed ? names.of(kind) : undefined;
    const publicNames = isNamed && !this.isDirect ? names.of(kind, this.endpoint.groupId) : undefined;
    return members.flatMap(({ server, member }) => {
      const items = offers.get(server.id)?.lists[kind]?.items ?? [];
      const overrides = server[kind === 'resourceTemplates' ? 'resources' : kind];
      const overrideOf = overrideFinder(overrides, items, hubNames?.get(server.id));
      const ownNames = publicNames?.get(server.id);
      return items.map((item) => {
        const override = overrideOf(item);
        const isSelected = !member || selects(member, { kind, key: item.key, isReadOnly: isReadOnly(item, override) });
        const isChosen = isSelected && override?.enabled !== false && !verdicts.holds(server, kind, item);
        const isOffered = server.enabled && (isChosen || item === CONNECT_TOOL);
        return new Entry(kind, ownNames?.get(item.key) ?? item.key, server, item, override, isOffered);
      });
    });
  }
}
