import { join } from 'node:path';
import { FIRST_KEY_NAME, isLoopback, PrincipalsService } from '@toolway/auth';
import { Database } from '@toolway/database';
import { EmbeddingsService } from '@toolway/embeddings';
import { Environment, VERSION } from '@toolway/environment';
import { SettingsService, type Settings } from '@toolway/settings';
import { ConsoleFiles, HOW_TO_BUILD } from './console/console-files.ts';
import type { Hub } from './start-hub.ts';
import { storageLines } from './storage-report.ts';

const labelled = (label: string, text: string): string => `  ${label.padEnd(10)}${text}`;

/** What start-up tells the person who ran it. It holds the first credentials, so it must never reach the log. */
export function startReport(hub: Hub): string {
  const environment = hub.app.get(Environment);
  const settings = hub.app.get(SettingsService).current;
  const { publicUrl, publicPath } = environment;
  const address = publicUrl ? `${publicUrl.origin}${publicPath}` : hub.url;
  const sections = [
    [
      `Toolway ${VERSION} is running at ${hub.url}`,
      ...(publicUrl ? [labelled('Public', address)] : []),
      labelled('Console', consoleLine(hub, address)),
      labelled('REST API', `${address}/api/docs`),
      labelled('Database', hub.app.get(Database).description),
      labelled('Search', searchLine(hub)),
      ...configLines(hub),
    ],
    storageLines(environment, hub.app.get(Database).kind),
    credentialLines(hub),
    settings['routing.enableBearerAuth'] ? keyLines(hub) : anonymousLines(environment),
    snippetLines(address, settings, hub.credentials?.key),
    [`For a particular client: ${commandFor(hub.app, 'snippet CLIENT')}`],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

function consoleLine({ app }: Hub, address: string): string {
  // Under `npm run dev`, Angular's server has the console that follows the source.
  const inDevelopment = app.get(Environment).variables.TOOLWAY_DEV_CONSOLE_URL;
  return inDevelopment ?? (app.get(ConsoleFiles).isBuilt ? `${address}/` : `not built. ${HOW_TO_BUILD}`);
}

function searchLine({ app }: Hub): string {
  const choice = app.get(EmbeddingsService).indexer?.choice;
  if (!choice) return 'by words; embeddings are off';
  return `by meaning, once ${choice.model} is ready. The log shows how far it is.`;
}

function configLines({ config }: Hub): string[] {
  if (!config) return [labelled('Config', 'none. Write a mcp_settings.json here, or name one with --config.')];
  return [
    labelled('Config', config.applied ? config.path : 'not applied; the stored configuration is in force'),
    ...config.problems.map((problem) => labelled('Problem', problem)),
    ...config.notes.map((note) => labelled('Note', note)),
  ];
}

function credentialLines({ app, credentials }: Hub): string[] {
  if (!credentials?.password && !credentials?.key) return [];
  return [
    'First credentials. Save them now: they are shown only once.',
    labelled('Admin', credentials.username),
    labelled('Password', credentials.password ?? 'the one in ADMIN_PASSWORD'),
    ...(credentials.key ? [labelled('MCP key', credentials.key)] : []),
    `If the password is lost: ${commandFor(app, 'users reset-password')}`,
  ];
}

function keyLines({ app, credentials }: Hub): string[] {
  const names = app.get(PrincipalsService).keyNames;
  if (credentials?.key || names.some((name) => name !== FIRST_KEY_NAME)) return [];
  const lack = names.length > 0 ? 'The first start showed one. If it is lost' : 'There is none yet. To make one';
  return [`Clients need a key. ${lack}, run this while the hub does:`, `  ${commandFor(app, 'keys add mine --all')}`];
}

/** With the flag that finds this hub, where it takes one. */
function commandFor(app: Hub['app'], words: string): string {
  const { dataDir, home } = app.get(Environment);
  const folder = /^[\w/\\:.-]+$/.test(dataDir) ? dataDir : `"${dataDir}"`;
  return `toolway ${words}${dataDir === join(home, '.toolway') ? '' : ` --data-dir ${folder}`}`;
}

function anonymousLines({ allowRemoteAnonymous, host }: Environment): string[] {
  if (allowRemoteAnonymous) {
    return [`Anonymous access is on for anyone who can reach the hub${isLoopback(host) ? '' : ' over the network'}.`];
  }
  return ['Anonymous access is on for clients on this machine. Others need a key, or TOOLWAY_ALLOW_ANONYMOUS=true.'];
}

function snippetLines(address: string, settings: Settings, key = '<key>'): string[] {
  const hasGlobalRoute = settings['routing.enableGlobalRoute'];
  const scope = hasGlobalRoute ? '' : '/<group>';
  // A shell would read "$smart" as a variable.
  const toolway = {
    type: 'http',
    url: `${address}/mcp/%24smart${scope}`,
    headers: settings['routing.enableBearerAuth']
      ? { [settings['routing.bearerAuthHeaderName']]: `Bearer ${key}` }
      : undefined,
  };
  const listsAll = !hasGlobalRoute || settings['routing.globalMode'] === 'all';
  return [
    `Add this to an MCP client. It searches for tools${listsAll ? `; ${address}/mcp${scope} lists them all instead` : ''}.`,
    JSON.stringify({ mcpServers: { toolway } }, undefined, 2).replace(/^/gm, '  '),
  ];
}
