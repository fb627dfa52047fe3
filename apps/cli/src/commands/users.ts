import type { Role } from '@toolway/access';
import type { ShownUser } from '@toolway/admin-api';
import type { Settings } from '@toolway/settings';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import type { PasswordOptions } from '../input/password.ts';
import { printFacts } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { timeText, yesOrNo } from '../output/words.ts';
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

interface Options extends ChangeOptions, GrantOptions, LimitOptions, PasswordOptions {
  name?: string;
  role?: Role;
  email?: string;
  /** False with --no-password. */
  password?: boolean;
  subject?: string;
  issuer?: string;
  /** False with --no-identity. */
  identity?: boolean;
}

const ROLES = Object.keys({ admin: 0, operator: 0, auditor: 0, member: 0 } satisfies Record<Role, 0>);

export const roleOption = (description: string): Option => new Option('--role <role>', description).choices(ROLES);

function reachOf({ role, grant, teams }: ShownUser): string {
  if (role === 'admin') return 'everything';
  const own = grantText(grant);
  if (grant.all || teams.length === 0) return own;
  return grant.groups.length + grant.servers.length > 0 ? `${own}, and their teams'` : "their teams'";
}

const USERS = new Collection<ShownUser>('user', {
  name: ({ username }) => username,
  role: ({ role }) => role,
  enabled: ({ enabled }) => yesOrNo(enabled),
  'signed in': ({ lastSignInAt }) => timeText(lastSignInAt),
  teams: ({ teams }) => teams.join(', '),
  grant: reachOf,
});

function printUser(user: ShownUser): void {
  printFacts({
    Name: user.username,
    Email: user.email ?? undefined,
    Role: user.role,
    Enabled: yesOrNo(user.enabled),
    Password: user.hasPassword ? 'set' : user.identity ? 'none' : 'none, so they cannot sign in',
    Identity: user.identity ? `${user.identity.subject} at ${user.identity.issuer}` : undefined,
    Grant: reachOf(user),
    Teams: user.teams.join(', '),
    Limits: limitsText(user.limits),
    'Signed in': timeText(user.lastSignInAt),
  });
}

/** The name of the one enabled admin. `remedy` begins the message for when there are several. */
export async function soleAdmin(hub: HubClient, remedy: string): Promise<string> {
  const names = (await hub.list<ShownUser>('users', { role: 'admin', enabled: true })).map(({ username }) => username);
  const [only] = names;
  if (only !== undefined && names.length === 1) return only;
  throw usageError(`${remedy}. The admins are: ${names.join(', ') || 'none'}.`);
}

const passwordFor = async (options: PasswordOptions) => (await import('../input/password.ts')).newPassword(options);

function printOutcome({ json }: OutputOptions, user: ShownUser, what: string, madePassword: string | undefined): void {
  if (json) {
    printJson({ ...user, password: madePassword });
    return;
  }
  tell(`The user "${user.username}" ${what}.${madePassword ? ' Save the password now: it is shown only once.' : ''}`);
  if (madePassword) print(madePassword);
}

/** Nothing if no flag speaks of it, and null to drop it. */
async function identityIn(hub: HubClient, { identity, subject, issuer: given }: Options) {
  if (identity === false) return null;
  if (subject === undefined) {
    if (given !== undefined) throw usageError('--issuer goes with --subject.');
    return undefined;
  }
  const settings = given === undefined ? await hub.get<Settings>('settings') : undefined;
  const issuer = given ?? (settings?.['sso.issuer'] || settings?.['tokenIssuer.issuer']);
  if (!issuer) throw usageError('The hub has no setting sso.issuer. Give --issuer too.');
  return { issuer, subject };
}

async function add(hub: HubClient, options: Options, username: string): Promise<void> {
  const { role, email } = options;
  const identity = await identityIn(hub, options);
  const hasPassword = identity ? (options.passwordStdin ?? options.generatePassword) : options.password !== false;
  const { password, isMade } = hasPassword ? await passwordFor(options) : {};
  const body = { username, role, email, identity, password, grant: grantIn(options), limits: limitsIn(options) };
  printOutcome(
    options,
    await hub.call<ShownUser>('POST', 'users', { body }),
    'was added',
    isMade ? password : undefined,
  );
}

async function set(hub: HubClient, options: Options, user: string): Promise<void> {
  const { name: username, role, email, patch } = options;
  const identity = await identityIn(hub, options);
  const fields = { username, role, email, identity, grant: grantIn(options), limits: limitsIn(options, null) };
  USERS.done(options, await USERS.patch(hub, user, fields, patch), user, 'was changed');
}

async function resetPassword(hub: HubClient, options: Options, given?: string): Promise<void> {
  const name = given ?? (await soleAdmin(hub, 'Say whose password to reset'));
  // Nobody should type a password twice for a name that is wrong.
  const { enabled } = await hub.get<ShownUser>(pathOf('users', name));
  const { password, isMade } = await passwordFor(options);
  printOutcome(
    options,
    await USERS.patch(hub, name, { password }),
    'has a new password',
    isMade ? password : undefined,
  );
  if (!enabled) tell('They are disabled, and cannot sign in before `toolway users enable`.');
  if (!(await hub.get<{ passwords: boolean }>('auth/methods')).passwords)
    tell('Passwords are turned off, so it does not work before `toolway settings set signIn.passwords true`.');
}

const addPasswordOptions = (command: Command): Command =>
  command
    .option('--password-stdin', 'read the password from stdin, instead of asking')
    .addOption(
      new Option('--generate-password', 'make one up and print it, as with no terminal').conflicts('passwordStdin'),
    );

const addUserOptions = (command: Command): Command =>
  addLimitOptions(
    addGrantOptions(command.addOption(roleOption('what they may do')).option('--email <address>', 'theirs')),
  )
    .option('--subject <id>', 'who they are at the identity provider; a new user then needs no password')
    .option('--issuer <address>', "that provider, exactly as in its tokens (default: the hub's sso.issuer)");

export const users: Family = (program) => {
  const adding = ['users add ann --role operator --group dev', 'users add builder --no-password --all'];
  const resetting = ['users reset-password', 'users reset-password ann --password-stdin < password.txt'];
  const family = define(program, 'users', 'manage users, and reset a lost password', [...adding, ...resetting]);
  USERS.defineList(family);
  USERS.defineShow(family, printUser);
  addPasswordOptions(addUserOptions(defineOnHub(family, 'add <name>', 'add a user', adding)))
    .addOption(
      new Option('--no-password', 'they own keys, and cannot sign in').conflicts(['passwordStdin', 'generatePassword']),
    )
    .action(onHub(add));
  addUserOptions(USERS.defineSet(family, ['users set ann --role admin', 'users set ann --subject 00u1a2b3']))
    .addOption(new Option('--no-identity', 'unlink them from the identity provider').conflicts(['subject', 'issuer']))
    .action(onHub(set));
  addPasswordOptions(
    defineOnHub(family, 'reset-password [user]', "set a new password, by default the only admin's", resetting),
  ).action(onHub(resetPassword));
  USERS.defineSwitches(family);
  USERS.defineRemove(family);
};
