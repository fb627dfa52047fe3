import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { HUBS_KEY, KINDS, type Kind, type Offer } from '@toolway/catalog';
import {
  isJsonObject,
  isModern,
  toJsonText,
  VIA_HEADER,
  withMembers,
  type JsonText,
  type Reply,
} from '@toolway/protocol';
import { HubIdentity } from '@toolway/supervision';
import type { Entry, View } from '@toolway/view';
import { LRUCache } from 'lru-cache';
import { HubResources } from './browse/hub-resources.ts';
import type { Context } from './context.ts';
import { ToolsService } from './tools.service.ts';

const MAX_CACHED_LENGTH = 32 * 2 ** 20;

/** A list as it is written. Only tools differ by era. */
type Form = Kind | 'legacyTools';

/** The lists of a view as they are sent, each written once. */
@Injectable()
export class ListsService {
  private readonly fingerprints = new WeakMap<View, Partial<Record<Form, string>>>();
  /** By fingerprint, so that views with the same list share its text. */
  private readonly texts = new LRUCache<string, JsonText>({
    maxSize: MAX_CACHED_LENGTH,
    sizeCalculation: (text) => text.length + 100,
  });

  constructor(
    private readonly tools: ToolsService,
    private readonly hubResources: HubResources,
    private readonly identity: HubIdentity,
  ) {}

  /** Its `value` lacks the items, which are long and which nothing reads on the way out. */
  result({ revision, headers }: Context, view: View, kind: Kind): Reply {
    const form = kind === 'tools' && !isModern(revision) ? 'legacyTools' : kind;
    const items = this.texts.get(this.fingerprint(view, form)) ?? this.write(view, form).text;
    const listings = view.servers.flatMap((server) => view.offerOf(server)?.lists[kind] ?? []);
    const hubs = [...new Set([this.identity.id, ...listings.flatMap((listing) => listing.hubs ?? [])])];
    const isWhole = view.servers.every((server) => isListed(view.offerOf(server), kind));
    const value = {
      ...(isModern(revision) &&
        listings.length > 0 && { ttlMs: isWhole ? Math.min(...listings.map(({ ttlMs = 0 }) => ttlMs)) : 0 }),
      ...(headers[VIA_HEADER] !== undefined && { _meta: { [HUBS_KEY]: hubs } }),
    };
    const rest = toJsonText(value).slice(1, -1);
    return { kind: 'result', value, text: `{"${kind}":${items}${rest && `,${rest}`}}` };
  }

  /** Differs when the list does. */
  fingerprint(view: View, form: Form): string {
    return this.fingerprints.get(view)?.[form] ?? this.write(view, form).fingerprint;
  }

  private write(view: View, form: Form): { text: JsonText; fingerprint: string } {
    const text = `[${this.itemsOf(view, form).join()}]`;
    const fingerprint = hash('sha256', text, 'base64url');
    this.fingerprints.set(view, { ...this.fingerprints.get(view), [form]: fingerprint });
    this.texts.set(fingerprint, text);
    return { text, fingerprint };
  }

  private itemsOf(view: View, form: Form): JsonText[] {
    if (form === 'tools' || form === 'legacyTools') {
      const textOf = (entry: Entry): JsonText => {
        const text = view.resources.textOf(entry);
        return form === 'tools' || hasLegacyOutput(entry) ? text : withMembers(text, { outputSchema: undefined });
      };
      return [...this.tools.definitions(view), ...view.listed.map(textOf)];
    }
    if (view.mode === 'browse' && form !== 'prompts') return form === 'resources' ? this.hubResources.list(view) : [];
    return view.list(form).map((entry) => view.resources.textOf(entry));
  }
}

/** A legacy client refuses the whole list over one output schema that is not of an object. */
const hasLegacyOutput = ({ item: { value } }: Entry): boolean =>
  !isJsonObject(value.outputSchema) || value.outputSchema.type === 'object';

/** Whether it is known what a server has of this kind, be that nothing. */
const isListed = (offer: Offer | undefined, kind: Kind): boolean =>
  offer !== undefined && (kind in offer.lists || !offer.capabilities[KINDS[kind].capability]);
