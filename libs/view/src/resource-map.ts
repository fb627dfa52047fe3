import { KINDS } from '@toolway/catalog';
import { isJsonObject, membersOf, toJsonText, withMembers, type JsonText } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { FLAT_APP_URI_KEY, type Entry } from './entry.ts';
import type { Scope } from './scope.ts';
import type { Section } from './section.ts';
import {
  climbs,
  fitsTemplate,
  plainForm,
  plainFormsOf,
  plainTemplate,
  qualified,
  shapeOf,
  tagOf,
  unqualified,
} from './uris.ts';

/** What the view says of the caller's access. */
export interface ResourceRules {
  allows(entry: Entry): boolean;
  servesResources(server: Server): boolean;
  /** Whether the selections take in a URI that the server does not list. */
  allowsUnlisted(server: Server, uri: string): boolean;
}

/** A resource that the caller may use. `uri` is the server's own. */
export interface Located {
  readonly server: Server;
  readonly uri: string;
}

/** Works a thing out once for each part of a snapshot, which many views share. */
function once<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}

const indexBy = (formOf: (key: string) => string) =>
  once(({ entries }: Section) => {
    const index = new Map<string, Entry[]>();
    for (const entry of entries) {
      const form = formOf(entry.item.key);
      if (!index.get(form)?.push(entry)) index.set(form, [entry]);
    }
    return index;
  });

const byShape = indexBy(shapeOf);
const byPlainForm = indexBy(plainForm);

const denialsOf = once(({ resources }: Server) =>
  Object.entries(resources).flatMap(([key, { enabled }]) => (enabled ? [] : plainTemplate(key))),
);

/** A URI stays as it is while it leads to one server of the view. Otherwise it is qualified with its server. */
export class ResourceMap {
  private appServers: Map<string, Set<Server>> | undefined;

  constructor(
    private readonly scope: Scope,
    private readonly servers: readonly Server[],
    private readonly rules: ResourceRules,
  ) {}

  /** The servers that claim a URI or template: by listing it, or else by a template, or else as the only one. */
  claimants(uri: string): Server[] {
    const allowed = (entries: readonly Entry[] = []): Server[] =>
      entries.filter((entry) => this.rules.allows(entry)).map(({ server }) => server);
    const templates = this.scope.section('resourceTemplates');
    const exact = [
      ...allowed(this.scope.section('resources').byKey.get(uri)),
      ...allowed(uri.includes('{') ? byShape(templates).get(shapeOf(uri)) : []),
      ...(this.apps().get(uri) ?? []),
    ];
    if (exact.length > 0) return [...new Set(exact)];
    const fitting = allowed(templates.entries.filter(({ item }) => fitsTemplate(item.key, uri)));
    if (fitting.length > 0) return [...new Set(fitting)];
    const serving = this.servers.filter((server) => this.rules.servesResources(server));
    return serving.length === 1 ? serving : [];
  }

  /** `linkedBy` is the server whose result gave the caller this URI, if one did. */
  locate(publicUri: string, linkedBy?: string): Located | undefined {
    const named = this.scope.isDirect ? undefined : unqualified(publicUri);
    const tagged = named && this.servers.find(({ id }) => tagOf(id) === named.tag);
    if (tagged) return this.on(tagged, named.uri);
    const claimants = this.claimants(publicUri);
    const server = claimants.length === 1 ? claimants[0] : this.servers.find(({ id }) => id === linkedBy);
    return server && this.on(server, publicUri);
  }

  /** A server's own URI, if the caller may use it. */
  on(server: Server, uri: string): Located | undefined {
    return this.permits(server, uri) ? { server, uri } : undefined;
  }

  publicUri(server: Server, uri: string): string {
    if (this.scope.isDirect) return uri;
    return this.claimants(uri).some((claimant) => claimant !== server) ? qualified(uri, server.id) : uri;
  }

  /** An item as it is listed, with the URIs by which it can be reached. */
  textOf(entry: Entry): JsonText {
    const { kind, server, item, text } = entry;
    const own = kind === 'tools' ? entry.appUri : kind === 'prompts' ? undefined : item.key;
    const uri = own === undefined ? own : this.publicUri(server, own);
    if (uri === own) return text;
    if (kind !== 'tools') return withMembers(text, { [KINDS[kind].keyField]: toJsonText(uri) });

    const meta = membersOf(text).get('_meta') ?? '{}';
    const members = membersOf(meta);
    const hasUi = isJsonObject(item.value._meta) && isJsonObject(item.value._meta.ui);
    const changes = {
      ...(hasUi && { ui: withMembers(members.get('ui') ?? '{}', { resourceUri: toJsonText(uri) }) }),
      ...(members.has(FLAT_APP_URI_KEY) && { [FLAT_APP_URI_KEY]: toJsonText(uri) }),
    };
    return withMembers(text, { _meta: withMembers(meta, changes) });
  }

  /** The most exact thing that the server lists decides, so a template never opens a resource that is withheld. */
  private permits(server: Server, uri: string): boolean {
    const isOwn = (entry: Entry): boolean => entry.server === server;
    const templates = this.scope.section('resourceTemplates');
    const listed = this.scope.section('resources').byKey.get(uri)?.find(isOwn) ?? templates.byKey.get(uri)?.find(isOwn);
    if (listed) return this.rules.allows(listed);

    const denials = denialsOf(server);
    const isDenied = (form: string): boolean => denials.some((denial) => fitsTemplate(denial, form));
    if (denials.length > 0 && (climbs(uri) || plainFormsOf(uri).some(isDenied))) return false;
    if (this.rules.allowsUnlisted(server, uri) || this.apps().get(uri)?.has(server)) return true;

    const namesakes = plainFormsOf(uri).flatMap((form) => byPlainForm(this.scope.section('resources')).get(form) ?? []);
    if (climbs(uri) || namesakes.some((entry) => isOwn(entry) && !this.rules.allows(entry))) return false;
    return templates.entries.some(
      (entry) => isOwn(entry) && this.rules.allows(entry) && fitsTemplate(entry.item.key, uri),
    );
  }

  /** An app's page need not be listed, and comes with its tool. */
  private apps(): ReadonlyMap<string, ReadonlySet<Server>> {
    if (this.appServers) return this.appServers;
    this.appServers = new Map();
    for (const entry of this.scope.section('tools').entries) {
      const uri = entry.appUri;
      if (uri === undefined || !this.rules.allows(entry)) continue;
      this.appServers.set(uri, (this.appServers.get(uri) ?? new Set<Server>()).add(entry.server));
    }
    return this.appServers;
  }
}
