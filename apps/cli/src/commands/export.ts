import { writeFile } from 'node:fs/promises';
import { defineOnHub, onHub, type Family } from '../define.ts';
import { CommandError } from '../failure.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { printJson, tell } from '../output/terminal.ts';

async function run(hub: HubClient, { secrets, output }: { secrets?: true; output?: string }): Promise<void> {
  const config = await hub.get<object>('config/export', { secrets });
  if (output === undefined) printJson(config);
  else {
    await writeFile(output, `${JSON.stringify(config, undefined, 2)}\n`, { mode: 0o600 }).catch((error: unknown) => {
      throw new CommandError(`Cannot write ${output}: ${(error as Error).message}`);
    });
  }
  tell(secrets ? 'This export holds secrets. Keep it safe.' : 'Secrets are left out. --secrets includes them.');
}

export const exportFile: Family = (program) => {
  defineOnHub(program, 'export', 'write the configuration as a config file', [
    'export > hub.json',
    'export --secrets -o hub.json',
  ])
    .option('--secrets', 'include secrets, and the hashes of passwords and keys')
    .option('-o, --output <file>', 'write to a file; a new one only you can read')
    .action(onHub(run));
};
