import type { ShownServer } from '@toolway/admin-api';
import type { ImportItem, ImportRequest, ImportResult } from '@toolway/config-files';
import { defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import { CommandError, EXIT } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { Refusal } from '../hub/refusal.ts';
import { readConfigText } from '../input/config-text.ts';
import { namedValue, repeated } from '../input/values.ts';
import { withProgress } from '../output/progress.ts';
import { tellRemarks } from '../output/remarks.ts';
import { printTable, type Columns } from '../output/table.ts';
import { printJson, tell, type Style } from '../output/terminal.ts';
import { counted } from '../output/words.ts';
import { addWaitOptions, waiting, type WaitOptions } from './waiting.ts';

interface Options
  extends
    OutputOptions,
    WaitOptions,
    Partial<Pick<ImportRequest, 'dialect' | 'only' | 'keepExisting' | 'direct' | 'disabled'>> {
  dryRun?: true;
  name?: string;
  value?: string[];
}

const STYLES: Record<ImportItem['action'], Style> = { add: 'green', change: 'yellow', same: 'dim', skip: 'red' };

const COLUMNS: Columns<ImportItem> = {
  action: ({ action }) => ({ text: action, style: STYLES[action] }),
  kind: ({ kind }) => kind,
  name: ({ name }) => name,
  detail: ({ reason, changed, target }) =>
    reason ?? [changed.length > 0 ? `(${changed.join(', ')})` : '', target ?? ''].join(' ').trim(),
};

function report({ items, dialect, ...remarks }: ImportResult, { dryRun }: Options): void {
  if (items.length > 0) printTable(items, COLUMNS);
  tellRemarks(remarks);
  for (const { name, needs, direct } of items) {
    const flags = needs.map((need) => `--value '${need}=…'`).join(' ');
    if (flags) tell(`"${name}" does not start until it has its values. Import it with ${flags}.`);
    if (direct) tell(`"${name}" goes through mcp-remote. With --direct, the hub connects to ${direct} itself.`);
  }
  const count = (action: ImportItem['action']): number => items.filter((item) => item.action === action).length;
  const tally = `${count('add')} added, ${count('change')} changed, ${count('same')} the same, ${count('skip')} skipped`;
  tell(
    dryRun ? `Read as ${dialect}. Nothing was stored; an import would have ${tally}.` : `Read as ${dialect}: ${tally}.`,
  );
}

/** Resolves with how many did not become ready. */
async function awaitServers(hub: HubClient, { items }: ImportResult, options: WaitOptions): Promise<number> {
  const imported = items.filter(({ kind, action }) => kind === 'server' && action !== 'skip');
  const names = new Set(imported.map(({ name }) => name));
  let failures = 0;
  for (const { id, name } of (await hub.list<ShownServer>('servers', { enabled: true })).filter((one) =>
    names.has(one.name),
  )) {
    try {
      await waiting(options, name, (query) => hub.call('POST', pathOf('servers', id, 'start'), { query }));
    } catch (error) {
      if (!(error instanceof CommandError) || error.exitCode !== EXIT.failed) throw error;
      tell(`"${name}": ${error.message}`);
      failures++;
    }
  }
  return failures;
}

async function run(hub: HubClient, options: Options, path: string): Promise<void> {
  const { dialect, only, keepExisting, direct, disabled, name: serverName, value = [] } = options;
  const values = Object.fromEntries(value.map(namedValue));
  const body = { text: await readConfigText(path), dialect, only, keepExisting, direct, disabled, serverName, values };
  const route = options.dryRun ? 'config/import/preview' : 'config/import';
  const result = await withProgress('Reading', hub.call<ImportResult>('POST', route, { body })).catch(
    (error: unknown) => {
      const fault = error instanceof Refusal && error.faults.find(({ field }) => field === 'text');
      if (!fault) throw error;
      throw new CommandError(`Cannot use ${path === '-' ? 'the input' : path}: ${fault.detail}. Nothing was changed.`);
    },
  );
  if (options.json) printJson(result);
  else report(result, options);

  const failures = options.wait && !options.dryRun ? await awaitServers(hub, result, options) : 0;
  if (result.problems.length > 0) throw new CommandError(`The file has ${counted(result.problems.length, 'problem')}.`);
  if (failures > 0) throw new CommandError(`${counted(failures, 'server')} did not become ready.`);
}

export const importFile: Family = (program) => {
  const command = defineOnHub(
    program,
    'import <file>',
    "add what a client's or another hub's config file has; - is stdin",
    [
      'import claude_desktop_config.json --dry-run',
      "import .vscode/mcp.json --value 'input:token=abc' --wait",
      'import - --name weather < snippet.txt',
    ],
  )
    .option('--dry-run', 'say what would be added, changed and skipped, and store nothing')
    .option('--dialect <id>', 'whose file it is, such as cursor or codex (default: told by its shape)')
    .option('--name <name>', 'for a text that is one server with no name')
    .option('--only <server>', 'take this server and nothing else (repeatable)', repeated)
    .option('--keep-existing', 'skip what the hub has already')
    .option('--direct', 'connect directly where the file goes through mcp-remote')
    .option('--disabled', 'store the servers disabled')
    .option(
      '--value <name=text>',
      "fill in a value that a server needs; env:NAME is this shell's (repeatable)",
      repeated,
    );
  addWaitOptions(command).action(onHub(run));
};
