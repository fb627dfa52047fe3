import { Injectable } from '@nestjs/common';
import {
  elementsOf,
  isJsonObject,
  membersOf,
  toJsonText,
  withMembers,
  type JsonText,
  type Reply,
} from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import type { Server } from '@toolway/servers';
import { qualified, type View } from '@toolway/view';
import { LRUCache } from 'lru-cache';
import type { Context } from '../context.ts';

/** A longer one is data, and no address. */
export const MAX_URI_LENGTH = 8192;
const MAX_REMEMBERED_LENGTH = 16 * 2 ** 20;

/** By the list in a result, the paths from one of its elements to a URI. */
const URI_PATHS = {
  content: [['uri'], ['resource', 'uri']],
  contents: [['uri']],
  messages: [
    ['content', 'uri'],
    ['content', 'resource', 'uri'],
  ],
} as const;
const LISTS = Object.keys(URI_PATHS) as (keyof typeof URI_PATHS)[];

function valueAt(value: unknown, path: readonly string[]): unknown {
  for (const key of path) value = isJsonObject(value) ? value[key] : undefined;
  return value;
}

const withValueAt = (text: JsonText, [key, ...rest]: readonly string[], value: JsonText): JsonText =>
  key === undefined ? value : withMembers(text, { [key]: withValueAt(membersOf(text).get(key) ?? '{}', rest, value) });

export const linkKeyOf = ({ principal, endpoint }: Context, uri: string): string =>
  `${principal.id} ${endpoint.id} ${uri}`;

const newMemory = () =>
  new LRUCache<string, string>({ maxSize: MAX_REMEMBERED_LENGTH, sizeCalculation: (_, key) => key.length + 100 });

/** The copy lets go of the result, which a slice would keep in memory. */
const keptKeyOf = (context: Context, uri: string): string => Buffer.from(linkKeyOf(context, uri)).toString();

/** Makes sure that each URI in a result leads back to the server that gave it, be it listed or not. */
@Injectable()
export class Links {
  /** Those that nothing else leads to their server. */
  private readonly seen = newMemory();
  /** All that tools and prompts have named, as the caller knows them, for other replicas to ask after. */
  private readonly relayed = newMemory();

  constructor(private readonly replicas: Replicas) {}

  /** The id of the server whose result gave this caller the URI. */
  serverOf(context: Context, uri: string): string | undefined {
    return this.seen.get(linkKeyOf(context, uri));
  }

  has(key: string): boolean {
    return this.seen.has(key) || this.relayed.has(key);
  }

  published(context: Context, view: View, server: Server, reply: Reply): Reply {
    const { isAlone } = this.replicas;
    if (reply.kind === 'error' || (view.directServer && isAlone)) return reply;
    let { text } = reply;
    for (const list of LISTS) {
      const elements = reply.value[list];
      if (!Array.isArray(elements)) continue;
      let texts: JsonText[] | undefined;
      for (let index = 0; index < elements.length; index++) {
        for (const path of URI_PATHS[list]) {
          const uri = valueAt(elements[index], path);
          if (typeof uri !== 'string' || uri.length > MAX_URI_LENGTH) continue;
          const known = view.directServer ? uri : this.publish(context, view, server, uri);
          if (!isAlone && list !== 'contents') this.relayed.set(keptKeyOf(context, known), server.id);
          if (known === uri) continue;
          texts ??= elementsOf(membersOf(text).get(list) ?? '[]');
          texts[index] = withValueAt(texts[index] ?? '{}', path, toJsonText(known));
        }
      }
      if (texts) text = withMembers(text, { [list]: `[${texts.join()}]` });
    }
    return text === reply.text ? reply : { ...reply, text };
  }

  private publish(context: Context, view: View, server: Server, uri: string): string {
    const claimants = view.resources.claimants(uri);
    if (claimants.length === 1 && claimants[0] === server) return uri;
    // A client fetches a web address by itself, so that one must stay as it is.
    const isWeb = /^https?:/i.test(uri);
    const rival = this.serverOf(context, uri) ?? server.id;
    if (!isWeb && (claimants.length > 0 || rival !== server.id)) {
      return view.offerOf(server)?.capabilities.resources ? qualified(uri, server.id) : uri;
    }
    this.seen.set(keptKeyOf(context, uri), server.id);
    return uri;
  }
}
