import type { Grant } from '@toolway/access';
import type { Member } from '@toolway/groups';
import { selects, type Selectable } from './selection.ts';
import type { Snapshot } from './snapshot.ts';

/** What a principal's grants allow, on any endpoint. */
export class Reach {
  /** For each grant that limits: by server id, the whole server or the group members that select from it. */
  private readonly limits: Map<string, true | Member[]>[];

  constructor({ groups }: Snapshot, grants: readonly Grant[]) {
    this.limits = grants
      .filter(({ all }) => !all)
      .map(({ groupIds, serverIds }) => {
        const selections = new Map<string, Member[]>();
        for (const member of groupIds.flatMap((id) => groups.get(id)?.members ?? [])) {
          selections.set(member.serverId, [...(selections.get(member.serverId) ?? []), member]);
        }
        return new Map<string, true | Member[]>([...selections, ...serverIds.map((id) => [id, true] as const)]);
      });
  }

  hasServer(serverId: string): boolean {
    return this.limits.every((limit) => limit.has(serverId));
  }

  /** For each grant that reaches a server only through groups: the members that take it in, or this item of it. */
  membersOf(serverId: string, item?: Selectable): Member[][] {
    return this.limits.flatMap((limit) => {
      const allowed = limit.get(serverId) ?? [];
      return allowed === true ? [] : [allowed.filter((member) => !item || selects(member, item))];
    });
  }

  hasItem(serverId: string, item: Selectable): boolean {
    return this.limits.every((limit) => {
      const allowed = limit.get(serverId) ?? [];
      return allowed === true || allowed.some((member) => selects(member, item));
    });
  }
}
