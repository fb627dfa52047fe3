import type { ShownClient } from '@toolway/authorization';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { repeated } from '../input/values.ts';
import { printFacts } from '../output/table.ts';
import { printJson, tell } from '../output/terminal.ts';
import { yesOrNo } from '../output/words.ts';
import { Collection } from './collection.ts';

const CLIENTS = new Collection<ShownClient>(
  'OAuth client',
  {
    id: ({ id }) => id,
    name: ({ name }) => name,
    'added by': ({ isPreset }) => (isPreset ? 'an admin' : 'itself'),
    secret: ({ hasSecret }) => yesOrNo(hasSecret),
    authorizations: ({ authorizations }) => authorizations,
    'redirects to': ({ redirectUris }) => redirectUris.join(', '),
  },
  'oauth-client',
);

async function add(hub: HubClient, options: OutputOptions & { redirectUri: string[]; public?: true }, name: string) {
  const body = { name, redirectUris: options.redirectUri, hasSecret: !options.public };
  const client = await hub.call<ShownClient>('POST', CLIENTS.path, { body });
  if (options.json) {
    printJson(client);
    return;
  }
  tell(`The OAuth client "${name}" was added.${client.secret ? ' Save its secret now: it is shown only once.' : ''}`);
  printFacts({ Id: client.id, Secret: client.secret });
}

export const oauthClients: Family = (program) => {
  const adding = 'oauth-clients add assistant --redirect-uri https://assistant.example.com/callback';
  const family = define(program, 'oauth-clients', 'manage the clients that may sign in to the hub by OAuth', [
    'oauth-clients list',
    adding,
  ]);
  CLIENTS.defineList(family);
  defineOnHub(family, 'add <name>', 'register a client, and print its id and, once, its secret', [adding])
    .requiredOption('--redirect-uri <address>', 'where it takes its answer (repeatable)', repeated)
    .option('--public', 'give it no secret, as befits a desktop program')
    .action(onHub(add));
  // The id of a client that has registered itself may begin with "-".
  CLIENTS.defineRemove(family)
    .allowUnknownOption()
    .description('remove an OAuth client, given by its id, and revoke its authorizations');
};
