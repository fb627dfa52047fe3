import type { ShownAuthorization } from '@toolway/authorization';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { printJson, tell } from '../output/terminal.ts';
import { timeText } from '../output/words.ts';
import { Collection } from './collection.ts';

const AUTHORIZATIONS = new Collection<ShownAuthorization>('authorization', {
  id: ({ id }) => id,
  user: ({ username }) => username,
  endpoint: ({ endpoint }) => (endpoint === null ? 'gone' : ['/mcp', endpoint].filter(Boolean).join('/')),
  used: ({ lastUsedAt }) => timeText(lastUsedAt),
  expires: ({ expiresAt }) => timeText(expiresAt),
  client: ({ clientName }) => clientName,
});

const list = (hub: HubClient, options: OutputOptions & { user?: string; clientId?: string }, q?: string) =>
  AUTHORIZATIONS.printAll(hub, options, { q, user: options.user, clientId: options.clientId });

async function revoke(hub: HubClient, { json }: OutputOptions, id: string): Promise<void> {
  await hub.call('DELETE', pathOf('authorizations', id));
  if (json) printJson({ removed: id });
  else tell('The authorization was revoked, with all its tokens.');
}

export const authorizations: Family = (program) => {
  const examples = ['authorizations list --user ann', 'authorizations revoke ID'];
  const family = define(
    program,
    'authorizations',
    'see and revoke the clients that users have let in by OAuth',
    examples,
  );
  defineOnHub(family, 'list [text]', 'list the authorizations, or those that have a text')
    .alias('ls')
    .option('--user <user>', "only this user's")
    .option('--client-id <id>', "only this client's")
    .action(onHub(list));
  defineOnHub(family, 'revoke <authorization>', 'end an authorization, given by its id')
    .aliases(['remove', 'rm'])
    .action(onHub(revoke));
};
