import { Injectable } from '@nestjs/common';
import { invalid } from '@toolway/access';
import { GroupsService } from '@toolway/groups';
import { isWebAddress, ServersService } from '@toolway/servers';
import { proposalOf } from './proposal.ts';
import { RegistryClient } from './registry-client.ts';
import type {
  Choice,
  EntriesQuery,
  EntryQuery,
  RegistryEntries,
  RegistryEntry,
  RegistryProposal,
  RegistrySummary,
} from './registry.schema.ts';
import type { Published } from './server-json.ts';
import { waysOf, type Way } from './ways.ts';

const NAME_TAG = 'registry-entry';
const VERSION_TAG = 'registry-version';
const FILLER = /^(mcp|server)$/i;

const linkOf = (url: string | undefined): string | null => (url && isWebAddress(url) ? url : null);

/** `io.github.acme/weather-mcp` is `weather`, and `com.acme/mcp` is `acme`. */
function shortNameOf(name: string): string {
  const [namespace = '', own = ''] = name.split('/');
  const words = own.split(/[-_.]/).filter((word) => word && !FILLER.test(word));
  return words.join('-') || (namespace.split('.').findLast((label) => label && !FILLER.test(label)) ?? 'server');
}

function chosenWay(ways: readonly Way[], id: string | undefined): Way {
  const way =
    id === undefined ? (ways.find(({ unsupported }) => !unsupported) ?? ways[0]) : ways.find((one) => one.id === id);
  if (way && !way.unsupported) return way;
  const offered =
    ways.length > 0
      ? `must be one of ${ways.map((one) => one.id).join(', ')}`
      : 'the entry has no package and no address';
  throw invalid([{ field: 'way', detail: way ? `${way.id} cannot be installed. ${way.unsupported ?? ''}` : offered }]);
}

@Injectable()
export class RegistryService {
  constructor(
    private readonly client: RegistryClient,
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
  ) {}

  async entries({ q, cursor, limit }: EntriesQuery): Promise<RegistryEntries> {
    const { entries, problems, nextCursor = null } = await this.client.list(q, cursor, limit);
    return { items: entries.map((entry) => this.summaryOf(entry, waysOf(entry))), nextCursor, problems };
  }

  async entry({ name, version }: EntryQuery): Promise<RegistryEntry> {
    // An entry is of use without the list of its versions.
    const [entry, all] = await Promise.all([
      this.client.entry(name, version),
      this.client.versions(name).catch(() => []),
    ]);
    const versions = [...new Set([...all, entry].map(({ server }) => server.version))];
    const ways = waysOf(entry);
    return { ...this.summaryOf(entry, ways), versions, ways };
  }

  async propose({ name, version, way, values, serverName }: Choice): Promise<RegistryProposal> {
    const entry = await this.client.entry(name, version);
    const ways = waysOf(entry);
    const { description, status, statusMessage, version: found } = this.summaryOf(entry, ways);
    const proposal = proposalOf(chosenWay(ways, way), values, {
      name: serverName ?? this.freeName(shortNameOf(name)),
      description,
      tags: { [NAME_TAG]: name, [VERSION_TAG]: found },
    });
    if (status !== 'active')
      proposal.warnings.unshift(`The registry marks it as ${status}. ${statusMessage ?? ''}`.trim());
    return proposal;
  }

  private summaryOf({ server, _meta }: Published, ways: readonly Way[]): RegistrySummary {
    const { name, version, title = null, description = '', websiteUrl, repository } = server;
    const {
      status = 'active',
      statusMessage = null,
      updatedAt = null,
    } = _meta?.['io.modelcontextprotocol.registry/official'] ?? {};
    const made = this.servers.current.filter(({ tags }) => tags[NAME_TAG] === name);
    return {
      ...{ name, version, title, description, status, statusMessage, updatedAt },
      websiteUrl: linkOf(websiteUrl),
      repositoryUrl: linkOf(repository?.url),
      kinds: [...new Set(ways.filter(({ unsupported }) => !unsupported).map(({ kind }) => kind))],
      installed: made.map(({ name: server, tags }) => ({ server, version: tags[VERSION_TAG] ?? '' })),
    };
  }

  private freeName(wanted: string): string {
    const taken = new Set([...this.servers.current, ...this.groups.current].map(({ name }) => name));
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
    return name;
  }
}
