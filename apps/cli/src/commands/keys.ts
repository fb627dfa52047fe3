import type { ShownKey } from '@toolway/admin-api';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { expiry, span } from '../input/values.ts';
import { printFacts } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { timeText } from '../output/words.ts';
import { Collection, type ChangeOptions } from './collection.ts';
import {
  addGrantOptions,
  addLimitOptions,
  grantIn,
  grantText,
  limitsIn,
  limitsText,
  type GrantOptions,
  type LimitOptions,
} from './grants.ts';

interface Options extends ChangeOptions, GrantOptions, LimitOptions {
  name?: string;
  owner?: string;
  expires?: { at: string | null };
}

const EXPIRES = ['--expires <when>', 'a span such as 90d, a date, or never', expiry] as const;

const reachOf = ({ grant, owner }: ShownKey): string =>
  grant.all && owner !== null ? "its owner's" : grantText(grant);

const KEYS = new Collection<ShownKey>('key', {
  name: ({ name }) => name,
  owner: ({ owner }) => owner ?? '',
  state: ({ state }) => ({ text: state, style: state === 'active' ? 'green' : 'dim' }),
  begins: ({ tokenPrefix }) => tokenPrefix ?? '',
  expires: ({ expiresAt }) => timeText(expiresAt),
  used: ({ lastUsedAt }) => timeText(lastUsedAt),
  grant: reachOf,
});

function printKey(key: ShownKey): void {
  printFacts({
    Name: key.name,
    Id: key.id,
    Owner: key.owner ?? 'none; it is a service key',
    State: key.state,
    Begins: key.tokenPrefix ?? undefined,
    Grant: reachOf(key),
    Limits: limitsText(key.limits),
    Expires: timeText(key.expiresAt),
    'Last used': timeText(key.lastUsedAt),
  });
}

/** The secret alone is on stdout, for `KEY=$(toolway keys add …)`. */
export function printSecret({ json }: OutputOptions, item: { token?: string | undefined }, what: string): void {
  if (json) printJson(item);
  else {
    tell(`${what} Save it now: it is shown only once.`);
    print(item.token ?? '');
  }
}

async function add(hub: HubClient, options: Options, name: string): Promise<void> {
  const grant = grantIn(options);
  if (!grant) throw usageError('Say what the key may reach, with --all, --group or --server.');
  const body = { name, owner: options.owner, grant, expiresAt: options.expires?.at, limits: limitsIn(options) };
  printSecret(options, await hub.call<ShownKey>('POST', 'keys', { body }), `The key "${name}" was made.`);
}

async function set(hub: HubClient, options: Options, key: string): Promise<void> {
  const { name, expires, patch } = options;
  const fields = { name, grant: grantIn(options), expiresAt: expires?.at, limits: limitsIn(options, null) };
  KEYS.done(options, await KEYS.patch(hub, key, fields, patch), key, 'was changed');
}

async function rotate(hub: HubClient, options: OutputOptions & { overlap?: number }, name: string): Promise<void> {
  const body = { overlapMs: options.overlap };
  const key = await hub.call<ShownKey>('POST', pathOf('keys', name, 'rotate'), { body });
  printSecret(options, key, `The key "${name}" has a new token.`);
}

export const keys: Family = (program) => {
  const examples = ['keys add laptop --all', 'keys add ci --group dev --expires 90d --calls-per-minute 60'];
  const family = define(program, 'keys', 'manage the keys of MCP clients', [...examples, 'keys remove laptop']);
  KEYS.defineList(family);
  KEYS.defineShow(family, printKey);
  addLimitOptions(addGrantOptions(defineOnHub(family, 'add <name>', 'make a key, and print it once', examples)))
    .option('--owner <user>', 'whose it is; it then reaches no more than they do')
    .option(...EXPIRES)
    .action(onHub(add));
  addLimitOptions(addGrantOptions(KEYS.defineSet(family, ['keys set ci --group dev --group docs'])))
    .option(...EXPIRES)
    .action(onHub(set));
  defineOnHub(family, 'rotate <key>', 'give a key a new token', ['keys rotate ci --overlap 1h'])
    .option('--overlap <span>', 'how long the old token still counts', span)
    .action(onHub(rotate));
  KEYS.defineSwitches(family);
  KEYS.defineRemove(family).alias('revoke');
};
