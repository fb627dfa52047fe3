import type { HubStatus, ShownServer } from '@toolway/admin-api';
import type { HubProcess } from '@toolway/local-socket';
import { act, defineOnHub, pidOption, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT } from '../failure.ts';
import { connect, remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { HubClient } from '../hub/hub-client.ts';
import { localHub, silence } from '../hub/local-hubs.ts';
import { Refusal } from '../hub/refusal.ts';
import { countWaiting } from '../hub/waiting-versions.ts';
import { tellRemarks } from '../output/remarks.ts';
import { printFacts, printTable } from '../output/table.ts';
import { print, printJson, tell } from '../output/terminal.ts';
import { counted, spanText } from '../output/words.ts';
import { SERVER_COLUMNS } from './server-views.ts';

const ANSWER_MS = 10_000;

type Options = HubOptions & OutputOptions & { pid?: number };

interface Report extends Partial<HubProcess> {
  dataDir?: string;
  status?: HubStatus;
  /** Why there is no `status`. */
  problem?: string;
}

/** A hub that refuses to say more is running all the same. */
async function ask(hub: HubClient): Promise<Report> {
  try {
    return { url: hub.url, status: await hub.call<HubStatus>('GET', 'status', { patienceMs: ANSWER_MS }) };
  } catch (error) {
    if (error instanceof Refusal || (hub.isLocal && error instanceof CommandError))
      return { url: hub.url, problem: error.message };
    throw error;
  }
}

async function find(options: Options): Promise<[Report, HubClient?]> {
  if (remoteUrl(options) !== undefined) {
    const hub = await connect(options);
    return [await ask(hub), hub];
  }
  const dataDir = dataDirOf(options.dataDir);
  const local = await localHub(dataDir, { pid: options.pid });
  if (!local.process) return [{ pid: local.record.pid, dataDir, problem: silence(local).message }];
  const hub = new HubClient(local.record, local.process.url);
  return [{ ...local.process, dataDir, ...(await ask(hub)) }, hub];
}

function searchText({ state, model, detail, indexed, total }: HubStatus['index']): string {
  if (state === 'off') return 'by words; embeddings are off';
  return state === 'ready'
    ? `by meaning, with ${model}`
    : `by words for now (${indexed} of ${total} indexed): ${detail}`;
}

function databaseFact({ database, isDatabaseAvailable }: HubStatus) {
  if (database === 'embedded') return 'embedded PostgreSQL';
  if (isDatabaseAvailable) return 'PostgreSQL server';
  return { text: 'PostgreSQL server, which does not answer; calls go on, changes are refused', style: 'red' } as const;
}

function callLogFact({ unwritten, dropped }: HubStatus['callLog']) {
  const parts = [
    ...(unwritten > 0 ? [`${counted(unwritten, 'row')} held for the database`] : []),
    ...(dropped > 0 ? [`${counted(dropped, 'row')} dropped since the start (setting limits.unwrittenCalls)`] : []),
  ];
  return parts.length > 0 ? ({ text: parts.join('; '), style: 'yellow' } as const) : undefined;
}

function printReport({ url, pid, logFile, dataDir, status }: Report): void {
  const states = Object.entries(status?.servers ?? {}).flatMap(([state, count]) => (count ? `${count} ${state}` : []));
  printFacts({
    Hub: {
      text: status ? `running for ${spanText(Date.now() - Date.parse(status.startedAt))}` : 'running',
      style: 'green',
    },
    Version: status?.version,
    Address: url,
    MCP: url && `${url}/mcp`,
    Process: pid,
    Data: dataDir,
    Log: logFile,
    Config: status?.configFile
      ? `${status.configFile.path}${status.configFile.applied ? '' : ' (not applied)'}`
      : undefined,
    Database: status && databaseFact(status),
    'Call log': status && callLogFact(status.callLog),
    Search: status && searchText(status.index),
    Clients: status?.clients,
    Servers: status && (states.length > 0 ? `${states.join(', ')}; ${counted(status.tools, 'tool')}` : 'none'),
  });
}

function printReplicas(replicas: HubStatus['replicas']): void {
  print('');
  printTable(replicas, {
    replica: ({ name }) => name,
    state: ({ state }) => ({ text: state, style: state === 'running' ? 'green' : 'yellow' }),
    version: ({ version }) => version,
    up: ({ startedAt }) => spanText(Date.now() - Date.parse(startedAt)),
    clients: ({ clients }) => clients,
    failing: ({ failingServers }) => failingServers,
  });
}

async function show(options: Options): Promise<void> {
  const [report, hub] = await find(options).catch((error: unknown) => {
    if (options.json && error instanceof CommandError && error.exitCode === EXIT.noHub) printJson({ running: false });
    throw error;
  });
  const { status, ...rest } = report;
  if (report.problem) tell(report.problem);
  if (options.json) {
    printJson({ running: true, ...rest, ...status });
    return;
  }
  printReport(report);
  tellRemarks({ problems: status?.configFile?.problems ?? [], notes: [] });
  if (status && status.replicas.length > 1) printReplicas(status.replicas);
  const servers = status && hub ? await hub.list<ShownServer>('servers') : [];
  if (servers.length === 0) return;
  print('');
  printTable(servers, SERVER_COLUMNS);
  for (const server of servers) {
    const waiting = hub && status?.isDatabaseAvailable ? await countWaiting(hub, server) : 0;
    if (waiting > 0) tell(`"${server.name}" has ${counted(waiting, 'definition')} waiting for \`toolway review\`.`);
  }
}

export const status: Family = (program) => {
  defineOnHub(program, 'status', 'say whether the hub runs, and how it is', ['status', 'status --json'])
    .addOption(pidOption())
    .action(act(show));
};
