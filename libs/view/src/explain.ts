import type { Grant, Principal } from '@toolway/access';
import type { NamedKind } from '@toolway/catalog';
import type { Member } from '@toolway/groups';
import { WHOLE_HUB, type Endpoint } from './endpoint.ts';
import { Entry } from './entry.ts';
import { Reach } from './reach.ts';
import { Scope } from './scope.ts';
import { bar } from './selection.ts';
import type { Snapshot } from './snapshot.ts';
import { view } from './view.ts';

export interface Explanation {
  /** The view's own verdict. */
  readonly isAllowed: boolean;
  /** All that the name may stand for: on this endpoint, or else elsewhere in the hub. */
  readonly meanings: readonly Entry[];
  /** Whether the endpoint holds the one meaning, and selects it. */
  readonly isOnEndpoint: boolean;
  /** The member of the endpoint's group that has its server, and the field of that member that leaves it out. */
  readonly member: Member | undefined;
  readonly barredBy: ReturnType<typeof bar>;
  readonly isHeld: boolean;
  /** Whether a grant takes in the one meaning. */
  readonly isGrantedBy: (grant: Grant) => boolean;
}

function meaningsIn(scope: Scope, kind: NamedKind, name: string): readonly Entry[] {
  const { byName, byKey } = scope.section(kind);
  const named = byName.get(name);
  return named ? [named] : (byKey.get(name) ?? []);
}

/** Takes apart what `view` decides for one name. It tells of what the principal may not see, so it is for admins. */
export function explain(
  snapshot: Snapshot,
  endpoint: Endpoint,
  principal: Principal,
  kind: NamedKind,
  name: string,
): Explanation {
  const scope = new Scope(snapshot, endpoint);
  const here = meaningsIn(scope, kind, name);
  const meanings = here.length > 0 ? here : meaningsIn(new Scope(snapshot, WHOLE_HUB), kind, name);
  const [entry] = meanings;
  const member = entry && scope.memberOf(entry.server);
  const barredBy = member && bar(member, entry);
  return {
    isAllowed: view(snapshot, endpoint, principal).resolve(kind, name) instanceof Entry,
    meanings,
    isOnEndpoint: here.length > 0 && !barredBy,
    member,
    barredBy,
    isHeld: entry !== undefined && snapshot.catalog.verdicts.holds(entry.server, kind, entry.item),
    isGrantedBy: (grant) => entry !== undefined && new Reach(snapshot, [grant]).hasItem(entry.server.id, entry),
  };
}

/** All that a server offers of one kind, with its public names and overrides, whatever is disabled. */
export const entriesOf = (snapshot: Snapshot, serverId: string, kind: Entry['kind']): readonly Entry[] =>
  new Scope(snapshot, { ...WHOLE_HUB, serverId }).section(kind).entries;
