import type { Launch } from '@toolway/local-socket';
import { exitCodeOf, failureText } from '../failure.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { localHubs } from '../hub/local-hubs.ts';
import { tell } from '../output/terminal.ts';
import { serveStdio } from '../stdio/serve-stdio.ts';

/** Serves `/mcp` on stdio: of the hub that runs, or else of one that lasts as long as the input. */
export async function startStdio(launch: Launch): Promise<void> {
  const { flags } = launch;
  const dataDir = dataDirOf(flags.dataDir);
  const serve = (): Promise<void> => serveStdio({ dataDir }, undefined);
  if ((await localHubs(dataDir)).length > 0) return serve();

  const [{ environmentOf }, { runHub }] = await Promise.all([
    import('./start.ts'),
    import('../../../hub/src/index.ts'),
  ]);
  const attend = (): Promise<void> =>
    serve().catch(async (error: unknown) => {
      process.exitCode = exitCodeOf(error);
      tell(await failureText(error));
    });
  // Clients keep a server's stderr in their logs, which is no place for the first credentials.
  await runHub(environmentOf(launch), { flags, hasTerminal: false, print: () => undefined, attend });
  process.stdin.destroy();
}
