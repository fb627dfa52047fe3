import { act, defineOnHub, type Family } from '../define.ts';
import type { DoctorOptions } from '../doctor/examine.ts';
import { addStartFlags } from './run.ts';

export const doctor: Family = (program) => {
  const description = 'check the machine, the hub and each server, and say what to mend';
  addStartFlags(defineOnHub(program, 'doctor', description, ['doctor', 'doctor --config mcp_settings.json --json']))
    .option('--no-launch', "with no hub running, do not start or contact the config file's servers")
    .action(
      act(async (options: DoctorOptions) => {
        await (await import('../doctor/examine.ts')).examine(options);
      }),
    );
};
