import type { Handshake, Upstream } from '@toolway/upstreams';
import { changeOf, isAnnounced, kindsOf, type Kind } from './kinds.ts';
import { ListReader } from './list-reader.ts';
import type { Offer } from './offer.ts';

/** Follows all the lists of one connection until it closes, and hands them over only as a whole. */
export class OfferReader {
  private readonly readers: Map<Kind, ListReader>;

  constructor(
    upstream: Upstream,
    { capabilities, serverInfo, instructions }: Handshake,
    hubId: string,
    before: Offer | undefined,
    onRead: (offer: Offer) => void,
  ) {
    let lists: Offer['lists'] = {};
    const handOver = (): void => {
      if (Object.keys(lists).length === this.readers.size) onRead({ capabilities, serverInfo, instructions, lists });
    };
    const readerOf = (kind: Kind): ListReader =>
      new ListReader(upstream, kind, {
        hubId,
        isAnnounced: isAnnounced(capabilities, kind),
        previous: () => lists[kind] ?? before?.lists[kind],
        onRead: (listing) => {
          lists = { ...lists, [kind]: listing };
          handOver();
        },
      });
    this.readers = new Map(kindsOf(capabilities).map((kind) => [kind, readerOf(kind)]));
    for (const reader of this.readers.values()) reader.refresh();
    queueMicrotask(handOver);
    void upstream.closed.then(() => {
      for (const reader of this.readers.values()) reader.stop();
    });
  }

  /** Its tools could not be read, and are being tried again. */
  get isFailing(): boolean {
    const reader = this.readers.get('tools');
    return reader !== undefined && !reader.isUnread && !reader.hasSucceeded;
  }

  hear(method: string): void {
    for (const [kind, reader] of this.readers) if (method === changeOf(kind)) reader.refresh();
  }
}
