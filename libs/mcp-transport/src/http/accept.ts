import { HubError } from '@toolway/access';
import { LRUCache } from 'lru-cache';
import Negotiator from 'negotiator';

export interface Accepted {
  readonly json: boolean;
  /** Only where the client names event streams: one that takes anything is most often a script that reads JSON. */
  readonly stream: boolean;
  /** For an answer that can be nothing else. */
  readonly toleratesStream: boolean;
}

const known = new LRUCache<string, Accepted>({
  max: 64,
  memoMethod: (accept) => {
    const types = new Negotiator({ headers: { accept } }).mediaTypes(['application/json', 'text/event-stream']);
    const json = types.includes('application/json');
    const toleratesStream = types.includes('text/event-stream');
    return { json, toleratesStream, stream: toleratesStream && (!json || /text\/event-stream/i.test(accept)) };
  },
});

/** The forms in which a POST may be answered. */
export function acceptedBy(header: string | undefined): Accepted {
  const accepted = known.memo(header || '*/*');
  if (accepted.json || accepted.stream) return accepted;
  throw new HubError('not_acceptable', 'The Accept header must allow application/json or text/event-stream.');
}
