import { resolve } from 'node:path';
import { act, dataDirOption, define, type Family, type OutputOptions } from '../define.ts';
import { CommandError } from '../failure.ts';
import { refuseOversize } from '../input/config-text.ts';
import { tellRemarks } from '../output/remarks.ts';
import { printTable } from '../output/table.ts';
import { printJson, tell } from '../output/terminal.ts';
import { counted, yesOrNo } from '../output/words.ts';

async function check(
  { json, dataDir, config }: OutputOptions & { dataDir?: string; config?: string },
  file = config,
): Promise<void> {
  if (file !== undefined) {
    await refuseOversize(file).catch((error: unknown) => {
      if (json)
        printJson({ ok: false, path: resolve(file), problems: [(error as Error).message], notes: [], servers: [] });
      throw error;
    });
  }
  const [{ checkConfigFile, locateConfigFile, readConfigFile }, { Environment }] = await Promise.all([
    import('@toolway/config-files'),
    import('@toolway/environment'),
  ]);
  const environment = new Environment({ config: file, dataDir }, process.env);
  const location = await locateConfigFile(environment);
  if (!location) throw new CommandError('There is no config file here. Name one.');
  const result = checkConfigFile(await readConfigFile(location, environment), environment);
  const { path, dialect, servers, problems } = result;

  if (json) printJson({ ok: problems.length === 0, ...result });
  if (!dialect) throw new CommandError(problems.join('\n'));
  if (!json && servers.length > 0) {
    printTable(servers, {
      server: ({ name }) => name,
      enabled: ({ enabled }) => yesOrNo(enabled),
      needs: ({ needs }) => needs.join(', '),
    });
  }
  if (!json) tellRemarks(result);
  if (problems.length > 0) throw new CommandError(`${path} has ${counted(problems.length, 'problem')}.`);
  if (!json) tell(`${path} is valid, in the dialect ${dialect}.`);
}

async function printSchema(): Promise<void> {
  printJson((await import('@toolway/config-files')).fileJsonSchema());
}

export const config: Family = (program) => {
  const examples = ['config check', 'config check ~/.cursor/mcp.json --json'];
  const family = define(program, 'config', 'check a config file, with no hub', [
    ...examples,
    'config schema > schema.json',
  ]);
  define(family, 'check [file]', 'say what a hub would make of a file (default: the one that start takes)', examples)
    .option('--config <file>', 'the same as the argument')
    .option('--json', 'answer in JSON')
    .addOption(dataDirOption())
    .action(act(check));
  define(family, 'schema', 'print the JSON Schema of our format').action(act(printSchema));
};
