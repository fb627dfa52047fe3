import type { ServerSignIn, ShownServer } from '@toolway/admin-api';
import type { State } from '@toolway/supervision';
import { printFacts, printTable, type Cell, type Columns } from '../output/table.ts';
import { print, type Style } from '../output/terminal.ts';
import { counted, pairsText, timeText } from '../output/words.ts';

const STATE_STYLES: Record<State, Style> = {
  ready: 'green',
  idle: 'green',
  starting: 'yellow',
  stopping: 'yellow',
  unhealthy: 'red',
  'backing-off': 'red',
  failed: 'red',
  'needs-value': 'red',
  'needs-sign-in': 'red',
  stopped: 'dim',
  disabled: 'dim',
};

const stateCell = (state: State): Cell => ({ text: state, style: STATE_STYLES[state] });

/** What keeps one of its instances from working, if anything does. */
export const failureOf = ({ status }: ShownServer) =>
  status.instances.find(({ state, lastFailure }) => lastFailure && !['green', 'dim'].includes(STATE_STYLES[state]))
    ?.lastFailure;

export const SERVER_COLUMNS: Columns<ShownServer> = {
  name: ({ name }) => name,
  type: ({ connection }) => connection.type,
  state: ({ status }) => stateCell(status.state),
  instances: ({ status: { instances } }) =>
    `${instances.filter(({ state }) => state === 'ready').length}/${instances.length}`,
  tools: ({ status }) => status.counts.tools,
  note: (server) => failureOf(server)?.reason ?? noteOf(server),
};

function noteOf({ connection, perUser, status: { held, counts }, description }: ShownServer): string {
  const remarks = [
    held > 0 && `${held} held`,
    perUser && 'per user',
    connection.type === 'library' && `${counted(counts.prompts, 'prompt')}, ${counted(counts.resources, 'resource')}`,
  ].filter(Boolean);
  return remarks.length > 0 ? `(${remarks.join('; ')}) ${description}` : description;
}

function restFacts({ connection }: ShownServer): Record<string, string | undefined> {
  if (!('url' in connection) || !connection.openapi) return {};
  const { url, operations, exceptOperations, externalRefs, security } = connection.openapi;
  const exceptions = exceptOperations.length > 0 ? `; except ${exceptOperations.join(', ')}` : '';
  return {
    Address: connection.url || 'that in its description',
    OpenAPI: `${url ?? 'stored in the hub'}${externalRefs ? ', with its external references' : ''}`,
    Operations: (operations.join(', ') || 'all') + exceptions,
    Auth: security && `${[security.type, security.name].filter(Boolean).join(':')}, with ${security.value}`,
  };
}

function reviewFact({ review, status: { held } }: ShownServer, waiting: number): Cell | undefined {
  if (review === 'accept' && held === 0) return undefined;
  const parts = [
    review,
    waiting > 0 && `${waiting} waiting for \`toolway review\``,
    held > 0 && `${held} kept from clients`,
  ];
  return { text: parts.filter(Boolean).join('; '), style: held + waiting > 0 ? 'yellow' : undefined };
}

/** What each user brings to it. */
export function perUserText({ oauth, headers, env }: NonNullable<ShownServer['perUser']>): string {
  const names = [...headers.map(({ name }) => `the header ${name}`), ...env.map(({ name }) => `the variable ${name}`)];
  return [...(oauth ? ['a sign-in'] : []), ...names].join(', ');
}

function oauthText({ connection }: ShownServer): string | undefined {
  if (!('url' in connection) || !connection.oauth) return undefined;
  const { grant, clientId, clientSecret, privateKey, scopes, issuer } = connection.oauth;
  const proof = privateKey ? ' with a key' : clientSecret ? ' with a secret' : '';
  const parts = [
    grant.replace('_', ' '),
    clientId && `client ${clientId}${proof}`,
    scopes.length > 0 && `scopes ${scopes.join(' ')}`,
    issuer && `issuer ${issuer}`,
  ];
  return parts.filter(Boolean).join('; ');
}

function signInFacts(server: ShownServer, signIn: ServerSignIn | undefined): Record<string, Cell | undefined> {
  const isOfUse = oauthText(server) !== undefined || server.status.state === 'needs-sign-in';
  if (!signIn || !(signIn.isSignedIn || isOfUse)) return {};
  const { isSignedIn, issuer, signedInAt, scopes, wantedScopes, redirectUri } = signIn;
  const wanted = `${wantedScopes.join(' ')}; \`toolway servers connect\` asks for them`;
  return {
    'Signed in': isSignedIn ? `at ${issuer ?? ''}, since ${timeText(signedInAt)}` : 'no',
    Scopes: scopes.join(' '),
    'Wanted scopes': wantedScopes.length > 0 ? { text: wanted, style: 'yellow' } : undefined,
    Redirect: ('url' in server.connection && server.connection.oauth?.redirectUri) || redirectUri,
  };
}

export function printServer(server: ShownServer, signIn: ServerSignIn | undefined, waiting: number): void {
  const { name, description, connection, perUser, status, tags } = server;
  const { tools, prompts, resources } = status.counts;
  const failure = failureOf(server);
  const remote = 'url' in connection ? connection : undefined;
  const program = connection.type === 'stdio' ? connection : remote?.managedProcess;
  printFacts({
    Name: name,
    Description: description,
    State: stateCell(status.state),
    Failure: failure ? `${failure.reason} ${failure.remedy}\n${failure.output}`.trim() : undefined,
    Type: connection.type,
    Address: remote?.url,
    ...restFacts(server),
    Headers: remote && pairsText(remote.headers),
    OAuth: oauthText(server),
    ...signInFacts(server, signIn),
    'Per user': perUser && perUserText(perUser),
    Command: program && [program.command, ...program.args].join(' '),
    Variables: program && pairsText(program.env),
    Tags: pairsText(tags),
    Offers: [counted(tools, 'tool'), counted(prompts, 'prompt'), counted(resources, 'resource')].join(', '),
    Review: reviewFact(server, waiting),
    Problems: status.problems.join('\n'),
  });
  print('');
  printTable(status.instances, {
    instance: ({ id }) => id,
    ...(new Set(status.instances.map(({ replica }) => replica)).size > 1 && { replica: ({ replica }) => replica }),
    state: ({ state }) => stateCell(state),
    process: ({ pid }) => pid ?? '',
    restarts: ({ restarts }) => restarts,
    memory: ({ usage }) => (usage[0]?.processes ? `${Math.round(usage[0].residentBytes / 2 ** 20)} MiB` : ''),
    tags: (instance) => pairsText(instance.tags),
  });
}
