import type { ConnectedUser, ServerSignIn, ShownServer } from '@toolway/admin-api';
import type { Command } from 'commander';
import { defineOnHub, onHub, type OutputOptions } from '../define.ts';
import { CommandError, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { Refusal } from '../hub/refusal.ts';
import { printTable } from '../output/table.ts';
import { printJson, tell } from '../output/terminal.ts';
import { counted, timeText, yesOrNo } from '../output/words.ts';
import { addSignInOptions, lookUntil, showSignInPage, type SignInOptions } from './browser-sign-in.ts';
import { waiting } from './waiting.ts';

/** The hub's own sign-in, for a server that can have one. Nothing either while the hub's database is away. */
export async function signInOf(hub: HubClient, { id, connection, perUser }: ShownServer) {
  if (!('url' in connection) || perUser || connection.oauth?.grant === 'client_credentials') return undefined;
  if (connection.type === 'openapi' && !connection.oauth) return undefined;
  return hub.get<ServerSignIn>(pathOf('servers', id, 'sign-in')).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
}

async function connect(hub: HubClient, options: SignInOptions, name: string): Promise<void> {
  const { id, enabled, perUser } = await hub.get<ShownServer>(pathOf('servers', name));
  if (perUser) throw new CommandError(`Each user connects to "${name}" by themselves, with \`toolway connections\`.`);
  const path = pathOf('servers', id, 'sign-in');
  const before = await hub.get<ServerSignIn>(path);
  const { url } = await hub.call<{ url: string }>('POST', path, { body: {} });
  const back = new URL(url).searchParams.get('redirect_uri') ?? before.redirectUri;
  await showSignInPage(options, url, `Sign in to "${name}" here, in a browser that reaches ${back}:`);
  if (!options.wait) return;

  await lookUntil(
    options,
    async () => {
      const now = await hub.get<ServerSignIn>(path);
      return now.isSignedIn && now.signedInAt !== before.signedInAt ? now : undefined;
    },
    'The sign-in has not come back; if it has failed, the browser says why. The address works for 15 minutes.',
  );
  tell(`The hub has signed in to "${name}".`);
  const server = enabled
    ? await waiting({ wait: true }, name, (query) =>
        hub.call<ShownServer>('POST', pathOf('servers', id, 'start'), { query }),
      )
    : await hub.get<ShownServer>(pathOf('servers', id));
  if (options.json) printJson(server);
  else if (enabled) tell(`It is ${server.status.state}, and has ${counted(server.status.counts.tools, 'tool')}.`);
  else tell('It is disabled until `toolway servers enable`.');
}

async function disconnect(hub: HubClient, { json, user }: OutputOptions & { user?: string }, name: string) {
  const { id, perUser } = await hub.get<ShownServer>(pathOf('servers', name));
  if (perUser && user === undefined)
    throw usageError(`Each user has their own credential for "${name}". Say whose with --user.`);
  await hub.call(
    'DELETE',
    user === undefined ? pathOf('servers', id, 'sign-in') : pathOf(pathOf('servers', id, 'connections'), user),
  );
  if (json) printJson({ disconnected: name, user });
  else tell(user === undefined ? `The hub is signed out of "${name}".` : `"${user}" is disconnected from "${name}".`);
}

async function connections(hub: HubClient, { json }: OutputOptions, name: string): Promise<void> {
  const users = await hub.list<ConnectedUser>(pathOf('servers', name, 'connections'));
  if (json) printJson(users);
  else if (users.length === 0) tell(`No user has a credential for "${name}".`);
  else {
    printTable(users, {
      user: ({ username }) => username,
      complete: ({ isComplete }) => yesOrNo(isComplete),
      changed: ({ changedAt }) => timeText(changedAt),
    });
  }
}

export function defineSignIn(family: Command): void {
  addSignInOptions(
    defineOnHub(family, 'connect <server>', 'sign the hub in to a server by OAuth, for all who use it', [
      'servers connect tracker',
      'servers connect tracker --no-open',
    ]),
  ).action(onHub(connect));
  defineOnHub(family, 'disconnect <server>', "sign the hub out of a server, or remove a user's credential", [
    'servers disconnect tracker',
    'servers disconnect wiki --user ann',
  ])
    .option('--user <user>', 'whose credential, for a server that is per user')
    .action(onHub(disconnect));
  defineOnHub(family, 'connections <server>', 'list the users who have a credential for a server').action(
    onHub(connections),
  );
}
