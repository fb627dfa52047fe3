import { hash } from 'node:crypto';

const ILLEGAL = /[^\w-]+/g;
const NON_ASCII = /[^\0-\x7f]/;
const HASH_LENGTH = 6;

/** The hub's own tools, whose names no server's tool may take. */
const RESERVED = [
  'search_tools',
  'describe_tool',
  'call_tool',
  'list_servers',
  'list_tools',
  'get_tool',
  'list_tags',
  'update_server_description',
];

export interface NameRules {
  readonly separator: string;
  readonly maxLength: number;
}

/** An item that wants a public name. */
export interface Claim {
  readonly serverId: string;
  readonly key: string;
  readonly wanted: string;
}

/** Public names by server id, then by the server's own name. */
export type Names = ReadonlyMap<string, ReadonlyMap<string, string>>;

/** In the characters that every client accepts. */
export const legalName = (name: string): string => name.replace(ILLEGAL, '_');

function suffixed(name: string, source: string, maxLength: number): string {
  const stem = name.slice(0, maxLength - HASH_LENGTH - 1).replace(/[_-]+$/, '');
  return `${stem}_${hash('sha256', source).slice(0, HASH_LENGTH)}`;
}

/**
 * `{prefix}{separator}{key}` in the characters that every client accepts. A name that loses letters on the way gets a
 * hash of the original, so that it does not depend on what else there is.
 */
export function wantedName(prefix: string, key: string, { separator, maxLength }: NameRules): string {
  const [head, tail] = [legalName(prefix), legalName(key)];
  const whole = head + separator + tail;
  if (whole.length <= maxLength && !NON_ASCII.test(prefix + key)) return whole;
  // The server's name gives way first, since the tool's says what it does.
  const room = Math.max(maxLength - HASH_LENGTH - 1 - separator.length - tail.length, Math.floor(maxLength / 4));
  return suffixed(head.slice(0, room) + separator + tail, JSON.stringify([prefix, key]), maxLength);
}

const claimId = ({ serverId, key, wanted }: Claim): string =>
  hash('sha256', JSON.stringify([serverId, key, wanted]), 'base64url');

/**
 * Gives each claim a name of its own. Whoever held a name in `previous` keeps it, and a claim that once had to yield
 * (it is in `yielded`, and is added there) keeps its suffix even after its rival has gone.
 */
export function allocateNames(
  claims: readonly Claim[],
  maxLength: number,
  previous: Names | undefined,
  yielded: Set<string>,
  /** Held by claims that are not among these. */
  others: ReadonlySet<string> = new Set(),
): Names {
  const names = new Map<string, Map<string, string>>();
  const taken = new Set(RESERVED);
  const isTaken = (name: string): boolean => taken.has(name) || others.has(name);
  const grant = ({ serverId, key }: Claim, name: string): void => {
    taken.add(name);
    names.set(serverId, (names.get(serverId) ?? new Map<string, string>()).set(key, name));
  };
  const alternative = (claim: Claim): string => {
    for (let serial = 0; ; serial++) {
      const name = suffixed(claim.wanted, JSON.stringify([claim.serverId, claim.key, serial]), maxLength);
      if (!isTaken(name)) return name;
    }
  };

  const isHeld = (claim: Claim): boolean => previous?.get(claim.serverId)?.get(claim.key) === claim.wanted;
  const newcomers: Claim[] = [];
  for (const claim of claims) {
    // First, since the claim may have yielded on another replica, where its rival came earlier.
    if (yielded.size > 0 && yielded.has(claimId(claim))) grant(claim, alternative(claim));
    else if (isHeld(claim)) grant(claim, claim.wanted);
    else newcomers.push(claim);
  }
  for (const claim of newcomers) {
    if (isTaken(claim.wanted)) yielded.add(claimId(claim));
    grant(claim, isTaken(claim.wanted) ? alternative(claim) : claim.wanted);
  }
  return names;
}
