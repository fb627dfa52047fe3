import { keySchema, type Key, type User } from '@toolway/auth';
import type { KeyFields, UserFields } from '../applied-content.ts';
import type { DeclaredKey } from '../declarations.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, type Outcome } from './reconcile.ts';
import { grantOf, idsByName, type Ids } from './references.ts';

/** Outlasts the key's entry, so that neither `enabled` nor taking the entry out and putting it back revives it. */
export function revokedTokens({ previous, stored }: Pick<Inputs, 'previous' | 'stored'>): Set<string> {
  const revoked = new Set(previous.revokedTokens);
  const isEnabled = new Map(stored.keys.map(({ tokenHash, enabled }) => [tokenHash, enabled]));
  for (const { fields } of previous.keys) {
    const enabled = isEnabled.get(fields.tokenHash);
    if (enabled === undefined || (!enabled && fields.enabled !== false)) revoked.add(fields.tokenHash);
  }
  for (const tokenHash of revoked) if (isEnabled.get(tokenHash)) revoked.delete(tokenHash);
  return revoked;
}

export function planKeys(
  inputs: Inputs,
  ids: Ids,
  users: Outcome<UserFields, User>,
  revoked: Set<string>,
): Outcome<KeyFields, Key> {
  const { declared, previous, stored, findings } = inputs;
  const userIds = idsByName(users, ({ username }) => username);
  const orphans = new Set(
    stored.keys.filter(({ ownerId }) => ownerId !== null && !users.stored.has(ownerId)).map(({ id }) => id),
  );

  const outcome = reconcile<DeclaredKey, KeyFields, Key>(
    {
      noun: 'key',
      schema: keySchema,
      uniqueOf: ({ tokenHash }) => tokenHash,
      resolve(entry) {
        const { owner, reach, ...fields } = entry.value;
        const ownerId = owner === undefined ? null : userIds.get(owner);
        if (ownerId === undefined || (ownerId !== null && !users.stored.has(ownerId))) {
          findings.problem(
            entry.place,
            `The key "${entry.name}" is skipped: its owner ${JSON.stringify(owner)} is not a user.`,
            { kind: 'key', name: entry.name },
          );
          return undefined;
        }
        return { ...fields, ownerId, grant: grantOf(reach, ids, entry, findings) };
      },
      refusal: ({ tokenHash }) => (revoked.has(tokenHash) ? 'was revoked in the hub; give it a new token' : undefined),
      amend(merged, { entry, base, current }) {
        if (current.enabled || merged.enabled === false || (base && !revoked.has(base.tokenHash))) return merged;
        findings.note(entry.place, `The key "${entry.name}" was disabled in the hub, and stays so.`);
        return { ...merged, enabled: false };
      },
    },
    {
      section: declared.keys,
      previous: previous.keys.filter(({ id }) => !orphans.has(id)),
      stored: stored.keys.filter(({ id }) => !orphans.has(id)),
    },
    inputs,
  );
  // The database would delete these with their owners, but leave no audit entry.
  return { ...outcome, remove: [...outcome.remove, ...orphans] };
}
