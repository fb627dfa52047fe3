import type { JsonText } from '@toolway/protocol';
import { ALL_KINDS, type Kind } from './kinds.ts';
import { storedItem, type Listing, type Offer } from './offer.ts';

/** Calls wait while a part is written out and sent, and one server's lists can be tens of megabytes. */
const PART_LENGTH = 2 ** 19;

type Lists<List> = Partial<Record<Kind, List>>;

/** All of an offer but its items. */
interface Head extends Omit<Offer, 'lists'> {
  readonly lists: Lists<Pick<Listing, 'problems'>>;
}

interface Part {
  readonly items: Lists<JsonText[]>;
}

/** The rows of a stored offer. */
export type OfferParts = [Part & { readonly head: Head }, ...Part[]];

function mapLists<From, To>(lists: Lists<From>, map: (list: From, kind: Kind) => To): Lists<To> {
  return Object.fromEntries(ALL_KINDS.flatMap((kind) => (lists[kind] ? [[kind, map(lists[kind], kind)]] : [])));
}

export function partsOf(offer: Offer): OfferParts {
  const head = { ...offer, lists: mapLists(offer.lists, ({ problems }) => ({ problems })) };
  const parts: OfferParts = [{ head, items: {} }];
  let { items } = parts[0];
  let length = 0;
  for (const kind of ALL_KINDS) {
    for (const { text } of offer.lists[kind]?.items ?? []) {
      if (length >= PART_LENGTH) {
        items = {};
        length = 0;
        parts.push({ items });
      }
      (items[kind] ??= []).push(text);
      length += text.length;
    }
  }
  return parts;
}

export function offerOf(parts: OfferParts): Offer {
  const { head } = parts[0];
  const lists = mapLists(head.lists, ({ problems }, kind) => {
    const texts = parts.flatMap(({ items }) => items[kind] ?? []);
    return { items: texts.map((text) => storedItem(kind, text)), problems };
  });
  return { ...head, instructions: head.instructions, readFrom: head.readFrom, lists };
}
