import { randomUUID } from 'node:crypto';
import { keySchema } from './key.schema.ts';
import { Keyring } from './keyring.ts';
import { Roster } from './roster.ts';
import { hashToken } from './tokens.ts';

const keyWith = (name: string, token: string, more = {}) =>
  keySchema.parse({ id: randomUUID(), name, tokenHash: hashToken(token), ...more });

test.each([
  [true, 'present'],
  [false, undefined],
])("a key's present token decides over another's earlier one, in either order (enabled: %s)", (enabled, holder) => {
  const previous = { tokenHash: hashToken('shared'), expiresAt: '2100-01-01T00:00:00Z' };
  const keys = [keyWith('present', 'shared', { enabled }), keyWith('rotated', 'new', { previous })];
  for (const order of [keys, keys.toReversed()]) {
    expect(new Keyring(new Roster([], [], order), Date.now()).byToken('shared')?.name).toBe(holder);
  }
});
