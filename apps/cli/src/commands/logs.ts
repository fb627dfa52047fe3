import { existsSync, readFileSync } from 'node:fs';
import type { HubLogLine, HubStatus, ServerLogLine } from '@toolway/admin-api';
import type { Page } from '@toolway/rest';
import { Option } from 'commander';
import { act, defineOnHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT, exitCodeOf, usageError } from '../failure.ts';
import { connect, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { apiPath, pathOf, type HubClient } from '../hub/hub-client.ts';
import type { Incoming } from '../hub/send.ts';
import { wholeNumber } from '../input/values.ts';
import { logFileIn } from '../launch/log-file.ts';
import { paint, print, printableJson, printableLine, printRendered, type Style } from '../output/terminal.ts';
import { timeText } from '../output/words.ts';

const LEVELS = { debug: 'dim', info: undefined, warn: 'yellow', error: 'red' } satisfies Record<
  string,
  Style | undefined
>;
const PAGE_SIZE = 1000;

type Line = HubLogLine | ServerLogLine;

interface Options extends HubOptions, OutputOptions {
  follow?: true;
  lines: number;
  level?: HubLogLine['level'];
  instance?: string;
  replica?: string;
}

function textOf(line: Line, hasReplicas: boolean): string {
  const at = paint('dim', timeText(line.at) + (hasReplicas ? ` ${printableLine(line.replica)}` : ''));
  if ('text' in line) {
    const text = paint(line.source === 'hub' ? 'dim' : undefined, printableLine(line.text));
    return `${at} ${printableLine(`[${line.instance}]`)} ${text}`;
  }
  const fields = Object.entries(line.fields).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const text = printableLine([line.message, ...fields].join(' '));
  return `${at} ${paint(LEVELS[line.level], line.level.padEnd(5))} ${text}`;
}

const identityOf = (line: Line): string =>
  `${line.replica} ${'instance' in line ? line.instance : ''} ${line.serial} ${line.at}`;

function isWanted(line: Line, { level = 'debug', instance, replica }: Options): boolean {
  if ((replica ?? line.replica) !== line.replica) return false;
  const levels = Object.keys(LEVELS);
  return 'text' in line
    ? (instance ?? line.instance) === line.instance
    : levels.indexOf(line.level) >= levels.indexOf(level);
}

/** Oldest first. */
async function latest(
  hub: HubClient,
  { lines: count, level, instance, replica }: Options,
  server?: string,
): Promise<Line[]> {
  const path = server === undefined ? 'logs' : pathOf('servers', server, 'logs');
  const lines: Line[] = [];
  for (let cursor: string | null | undefined; cursor !== null && lines.length < count;) {
    const limit = Math.min(count - lines.length, PAGE_SIZE);
    const page: Page<Line> = await hub.get(path, { level, instance, replica, limit, cursor });
    lines.push(...page.items);
    cursor = page.nextCursor;
  }
  return lines.reverse();
}

async function follow({ body }: Incoming, onLine: (line: Line) => void): Promise<void> {
  const { eventsIn } = await import('../hub/events.ts');
  // As with `toolway logs -f | head`.
  process.stdout.once('error', () => process.exit());
  try {
    for await (const { event, data } of eventsIn(body)) if (event?.endsWith('-log')) onLine(JSON.parse(data) as Line);
  } catch {
    // A hub that stops cuts its streams.
  }
  throw new CommandError('The hub has stopped, or ended the stream.', EXIT.noHub);
}

/** After a crash, the daemon's file is all there is. */
function withLastLines(error: unknown, options: Options): unknown {
  const path = logFileIn(dataDirOf(options.dataDir));
  if (exitCodeOf(error) !== EXIT.noHub || options.lines === 0 || !existsSync(path)) return error;
  print(readFileSync(path, 'utf8').trimEnd().split('\n').slice(-options.lines).join('\n'));
  return new CommandError(`No hub is running. Those were the last lines of ${path}.`, EXIT.noHub);
}

async function show(options: Options, server?: string): Promise<void> {
  if (server === undefined ? options.instance : options.level) {
    throw usageError("--instance is for a server's log, and --level for the hub's.");
  }
  const hub = await connect(options).catch((error: unknown) => {
    throw server === undefined ? withLastLines(error, options) : error;
  });
  const replicas = (await hub.get<HubStatus>('status')).replicas.map(({ name }) => name);
  if (options.replica !== undefined && !replicas.includes(options.replica)) {
    throw new CommandError(`There is no replica "${options.replica}". Running: ${replicas.join(', ')}.`, EXIT.notFound);
  }
  const hasReplicas = replicas.length > 1;
  const printLine = (line: Line): void =>
    printRendered(options.json ? printableJson(JSON.stringify(line)) : textOf(line, hasReplicas));

  // The stream opens first, so that no line falls between the two.
  const query = server === undefined ? { hubLog: true } : { serverLog: server };
  const stream = options.follow && (await hub.open({ path: apiPath('events', query) }));
  try {
    const earlier = await latest(hub, options, server);
    earlier.forEach(printLine);
    const shown = new Set(earlier.map(identityOf));
    if (stream)
      await follow(stream, (line) => isWanted(line, options) && !shown.has(identityOf(line)) && printLine(line));
  } finally {
    stream?.body.destroy();
  }
}

export const logs: Family = (program) => {
  defineOnHub(program, 'logs [server]', "show the hub's log, or a server's", [
    'logs -f',
    'logs files -n 20',
    'logs --level warn',
  ])
    .option('-f, --follow', 'go on with new lines as they come')
    .option('-n, --lines <count>', 'how many earlier lines', wholeNumber(0, 1_000_000), 100)
    .addOption(new Option('--level <level>', "the least severe of the hub's lines").choices(Object.keys(LEVELS)))
    .option('--instance <id>', 'only this instance of the server')
    .option('--replica <name>', 'only this replica')
    .action(act(show));
};
