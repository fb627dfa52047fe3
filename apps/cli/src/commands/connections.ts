import type { ShownConnection } from '@toolway/admin-api';
import { define, defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { repeated, splitAt } from '../input/values.ts';
import { printFacts, printTable, type Cell } from '../output/table.ts';
import { print, printJson, tell, type Style } from '../output/terminal.ts';
import { counted, timeText, yesOrNo } from '../output/words.ts';
import { addSignInOptions, lookUntil, showSignInPage, type SignInOptions } from './browser-sign-in.ts';
import { Collection } from './collection.ts';

type Field = ShownConnection['fields'][number];
/** Null removes one. */
type Values = Map<Field, string | null>;

interface SetOptions extends OutputOptions {
  stdin?: string | true;
  fromEnv?: string[];
  unset?: string[];
}

const STATE_STYLES: Record<ShownConnection['state'], Style> = {
  connected: 'green',
  connecting: 'yellow',
  incomplete: 'yellow',
  refused: 'red',
  failing: 'red',
  'not-connected': 'dim',
};

const stateCell = ({ state }: ShownConnection): Cell => ({ text: state, style: STATE_STYLES[state] });

const lacksOf = ({ signIn, fields }: ShownConnection): string[] => [
  ...(signIn && (!signIn.isSignedIn || signIn.wantedScopes.length > 0) ? ['a sign-in'] : []),
  ...fields.flatMap(({ name, required, isSet }) => (required && !isSet ? name : [])),
];

const CONNECTIONS = new Collection<ShownConnection>('connection', {
  server: ({ server }) => server,
  state: stateCell,
  tools: ({ toolCount }) => toolCount ?? '',
  needs: (connection) => lacksOf(connection).join(', '),
  description: ({ description }) => description,
});

function printConnection(connection: ShownConnection): void {
  const { server, description, toolCount, changedAt, signIn, fields } = connection;
  printFacts({
    Server: server,
    Description: description,
    State: stateCell(connection),
    Tools: toolCount ?? undefined,
    Changed: changedAt ? timeText(changedAt) : undefined,
    'Signed in': signIn ? (signIn.issuer ? `at ${signIn.issuer}` : 'no') : undefined,
    Scopes: signIn?.scopes.join(' '),
    'Wanted scopes': signIn?.wantedScopes.join(' '),
  });
  if (fields.length === 0) return;
  print('');
  printTable(fields, {
    value: ({ name }) => name,
    required: ({ required }) => yesOrNo(required),
    set: ({ isSet }) => yesOrNo(isSet),
    description: (field) => field.description,
  });
}

function report({ json }: OutputOptions, connection: ShownConnection, done: string): void {
  const lacks = lacksOf(connection);
  if (json) printJson(connection);
  else if (lacks.length > 0) tell(`${done} "${connection.server}" still needs ${lacks.join(', ')}.`);
  else if (connection.toolCount === null)
    tell(`${done} \`toolway connections list\` shows whether the server accepts that.`);
  else tell(`${done} "${connection.server}" has ${counted(connection.toolCount, 'tool')} for you.`);
}

/** With no name, the only one. A name that fits none is not repeated, since it may be a secret in the wrong place. */
function fieldOf({ server, fields }: ShownConnection, given: string | undefined): Field {
  const found = fields.filter(({ name }) => (given ?? name).toLowerCase() === name.toLowerCase());
  if (found[0] && found.length === 1) return found[0];
  throw usageError(`Name one of the values that "${server}" takes: ${fields.map(({ name }) => name).join(', ')}.`);
}

async function valuesIn({ stdin, fromEnv = [], unset = [] }: SetOptions, connection: ShownConnection): Promise<Values> {
  const values: Values = new Map(unset.map((name) => [fieldOf(connection, name), null]));
  for (const text of fromEnv) {
    const [name, variable] = splitAt(text, '=') ?? [text, text];
    const [field, value] = [fieldOf(connection, name), process.env[variable]];
    if (!value)
      throw usageError(`This shell has no such variable for ${field.name}. --from-env takes NAME or NAME=VARIABLE.`);
    values.set(field, value);
  }
  if (stdin !== undefined) {
    const field = fieldOf(connection, stdin === true ? undefined : stdin);
    values.set(field, await (await import('../input/secret.ts')).readSecret());
  }
  return values;
}

async function askFor(fields: Field[]): Promise<Values> {
  if (!process.stdin.isTTY) throw usageError('There is no terminal at which to ask. Give --stdin or --from-env.');
  const questionOf = ({ name, description, required, isSet }: Field): string => {
    const hints = [description, isSet ? 'Enter keeps it' : required ? '' : 'optional'].filter(Boolean).join('; ');
    return `${name}${hints && ` (${hints})`}: `;
  };
  const answers = await (await import('../input/secret.ts')).askUnseen('value', ...fields.map(questionOf));
  const values: Values = new Map(fields.flatMap((field, at) => (answers[at] ? [[field, answers[at]]] : [])));
  if (values.size === 0) throw usageError('No value was given, and nothing was changed.');
  return values;
}

async function set(hub: HubClient, options: SetOptions, server: string): Promise<void> {
  const connection = await hub.get<ShownConnection>(pathOf('connections', server));
  if (connection.fields.length === 0)
    throw new CommandError(`"${server}" takes a sign-in, and no values. Use \`toolway connections connect\`.`);
  const stated = await valuesIn(options, connection);
  const values = [...(stated.size > 0 ? stated : await askFor(connection.fields))];
  const of = (kind: Field['kind']) =>
    Object.fromEntries(values.flatMap(([field, value]) => (field.kind === kind ? [[field.name, value] as const] : [])));
  const body = { headers: of('headers'), env: of('env') };
  report(options, await hub.call('PATCH', pathOf('connections', server, 'values'), { body }), 'It is saved.');
}

async function connect(hub: HubClient, options: SignInOptions, server: string): Promise<void> {
  const path = pathOf('connections', server);
  const before = await hub.get<ShownConnection>(path);
  if (!before.signIn)
    throw new CommandError(`"${server}" takes values, and no sign-in. Use \`toolway connections set\`.`);
  const { url } = await hub.call<{ url: string }>('POST', `${path}/sign-in`);
  const advice = `Sign in to "${server}" here. The browser ends in the hub's console, where you must be signed in as yourself:`;
  await showSignInPage(options, url, advice);
  if (!options.wait) return;

  const connection = await lookUntil(
    options,
    async () => {
      const now = await hub.get<ShownConnection>(path);
      const hasLanded = now.signIn?.isSignedIn && now.changedAt !== before.changedAt;
      return hasLanded && now.state !== 'connecting' ? now : undefined;
    },
    'The browser says why if the sign-in has failed, and `toolway connections list` whether it has come back since.',
  );
  if (connection.state === 'refused')
    throw new CommandError(`You have signed in, but "${server}" refuses that account.`);
  if (connection.state === 'failing')
    throw new CommandError(`You have signed in, but "${server}" cannot be used. An admin finds the cause in its log.`);
  report(options, connection, 'You have signed in.');
}

export const connections: Family = (program) => {
  const setting = [
    'connections set wiki',
    'connections set wiki --stdin < token.txt',
    'connections set code --from-env CODE_TOKEN',
  ];
  const connecting = 'connections connect tracker';
  const family = define(program, 'connections', "manage your own credentials for servers, with a user's token", [
    'connections list --url https://hub.example.com',
    ...setting,
    connecting,
  ]);
  CONNECTIONS.defineList(family);
  CONNECTIONS.defineShow(family, printConnection);
  defineOnHub(family, 'set <connection>', 'give your values for a server; with no flag, it asks for them', setting)
    .option('--stdin [NAME]', 'read this value, or the only one, from stdin')
    .option('--from-env <NAME[=VARIABLE]>', "take a value from this shell's variable (repeatable)", repeated)
    .option('--unset <NAME>', 'remove a value (repeatable)', repeated)
    .action(onHub(set));
  addSignInOptions(defineOnHub(family, 'connect <connection>', 'sign in to a server by OAuth', [connecting])).action(
    onHub(connect),
  );
  CONNECTIONS.defineRemove(family).alias('disconnect');
};
