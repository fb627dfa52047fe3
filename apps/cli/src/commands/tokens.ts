import type { ShownToken, ShownUser } from '@toolway/admin-api';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { expiry } from '../input/values.ts';
import { timeText } from '../output/words.ts';
import { Collection } from './collection.ts';
import { printSecret } from './keys.ts';
import { roleOption, soleAdmin } from './users.ts';

const DEFAULT_LIFETIME = '90d';

interface Options extends OutputOptions {
  owner?: string;
  role?: string;
  expires?: { at: string | null };
}

const TOKENS = new Collection<ShownToken>('token', {
  name: ({ name }) => name,
  owner: ({ owner }) => owner,
  role: ({ role }) => role,
  begins: ({ tokenPrefix }) => tokenPrefix,
  expires: ({ expiresAt }) => timeText(expiresAt),
  used: ({ lastUsedAt }) => timeText(lastUsedAt),
});

async function add(hub: HubClient, options: Options, name: string): Promise<void> {
  const expiresAt = (options.expires ?? expiry(DEFAULT_LIFETIME)).at;
  if (expiresAt === null) throw usageError('An API token must expire. Give --expires a span or a date.');
  // The local admin is no stored user, and so can own nothing.
  const owner = options.owner ?? (hub.isLocal ? await soleAdmin(hub, 'Say whose it is with --owner') : undefined);
  const role =
    options.role ?? (await hub.get<Pick<ShownUser, 'role'>>(owner ? pathOf('users', owner) : 'auth/me')).role;
  const token = await hub.call<ShownToken>('POST', 'tokens', { body: { name, owner, role, expiresAt } });
  printSecret(options, token, `The token "${name}" acts as ${token.owner} (${role}) until ${timeText(expiresAt)}.`);
}

export const tokens: Family = (program) => {
  const examples = ['tokens add laptop', 'tokens add reports --role auditor --expires 30d'];
  const family = define(program, 'tokens', 'manage API tokens, for scripts and --url', examples);
  TOKENS.defineList(family);
  defineOnHub(family, 'add <name>', 'make a token, and print it once', examples)
    .option('--owner <user>', 'who it acts as (default: you, or the only admin)')
    .addOption(roleOption("what it may do (default: its owner's role)"))
    .option('--expires <when>', `a span or a date (default: ${DEFAULT_LIFETIME})`, expiry)
    .action(onHub(add));
  TOKENS.defineRemove(family).alias('revoke');
};
