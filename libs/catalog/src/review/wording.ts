import { hash } from 'node:crypto';
import { toJsonText, type JsonObject, type JsonText } from '@toolway/protocol';
import { stringify } from 'safe-stable-stringify';
import { NAMED_KINDS } from '../kinds.ts';
import type { Item, Offer } from '../offer.ts';

export const REVIEWED_KINDS = [...NAMED_KINDS, 'introduction'] as const;
export type ReviewedKind = (typeof REVIEWED_KINDS)[number];

const PLAIN_VERSION = /^v?\d[\w.+-]{0,39}$/;

const prints = new WeakMap<Item, string>();
const introductions = new WeakMap<Offer, Item>();

const quotesIn = (text: JsonText): number => text.split('"').length;

/** Whether its text holds more than its value: under a key that comes twice, which another parser may prefer. */
export const repeatsKey = ({ text, value }: Pick<Item, 'text' | 'value'>): boolean =>
  quotesIn(text) > quotesIn(JSON.stringify(value));

/** Equal for definitions that say the same, whatever the order of their keys. */
export function printOf(kind: ReviewedKind, item: Item): string {
  let print = prints.get(item);
  if (print === undefined) {
    prints.set(
      item,
      (print = hash('sha256', kind + (repeatsKey(item) ? item.text : stringify(item.value)), 'base64url')),
    );
  }
  return print;
}

/** Those whose members the specification fixes, and the others, in which a server can say anything. */
export function splitCapabilities({ tools, prompts, resources, logging, completions, tasks, ...free }: JsonObject) {
  const fixed = Object.entries({ tools, prompts, resources, logging, completions, tasks });
  return { fixed: Object.fromEntries(fixed.filter(([, value]) => value !== undefined)), free };
}

/** What a server says of itself. A new version number alone is no new wording. */
export function introductionOf(offer: Offer): Item {
  let introduction = introductions.get(offer);
  if (!introduction) {
    const { version, ...rest } = offer.serverInfo;
    const serverInfo = typeof version === 'string' && PLAIN_VERSION.test(version) ? rest : offer.serverInfo;
    const { free } = splitCapabilities(offer.capabilities);
    const value = {
      serverInfo,
      ...(offer.instructions !== undefined && { instructions: offer.instructions }),
      ...(Object.keys(free).length > 0 && { capabilities: free }),
    };
    introductions.set(offer, (introduction = { key: '', value, text: toJsonText(value) }));
  }
  return introduction;
}

/** All of an offer that is reviewed. Resources are not: like results, they are a server's data. */
export const wordingsIn = (offer: Offer): { kind: ReviewedKind; item: Item }[] => [
  { kind: 'introduction', item: introductionOf(offer) },
  ...NAMED_KINDS.flatMap((kind) => (offer.lists[kind]?.items ?? []).map((item) => ({ kind, item }))),
];
