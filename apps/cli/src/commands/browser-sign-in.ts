// A sign-in at a server, which the command begins and a browser finishes.
import { setTimeout as sleep } from 'node:timers/promises';
import { Option, type Command } from 'commander';
import type { OutputOptions } from '../define.ts';
import { CommandError } from '../failure.ts';
import { seconds } from '../input/values.ts';
import { openInBrowser } from '../output/browser.ts';
import { withProgress } from '../output/progress.ts';
import { print, printJson, tell } from '../output/terminal.ts';

const DEFAULT_WAIT_S = 300;
/** The life of the address. */
const MAX_WAIT_S = 900;
const POLL_MS = 500;

export interface SignInOptions extends OutputOptions {
  open: boolean;
  wait: boolean;
  waitTimeout?: number;
}

export const addSignInOptions = (command: Command): Command =>
  command
    .option('--no-open', 'only print the address')
    .option('--no-wait', 'return at once, and leave the rest to the browser')
    .addOption(
      new Option('--wait-timeout <seconds>', `how long to wait (default: ${DEFAULT_WAIT_S}; most: ${MAX_WAIT_S})`)
        .argParser(seconds(MAX_WAIT_S))
        .conflicts('wait'),
    );

/** `advice` tells the person what to do there. In JSON the address is the result only if nothing follows it. */
export async function showSignInPage({ json, open, wait }: SignInOptions, url: string, advice: string): Promise<void> {
  tell(advice);
  if (!json) print(url);
  else if (wait) tell(url);
  else printJson({ url });
  if (open) await openInBrowser(url);
}

/** Resolves with the first answer that `look` has. `lateness` is the message for when none comes in time. */
export function lookUntil<Found>(
  { waitTimeout = DEFAULT_WAIT_S }: SignInOptions,
  look: () => Promise<Found | undefined>,
  lateness: string,
): Promise<Found> {
  const deadline = performance.now() + waitTimeout * 1000;
  const poll = async (): Promise<Found> => {
    for (;;) {
      const found = await look();
      if (found !== undefined) return found;
      if (performance.now() > deadline) throw new CommandError(`Gave up after ${waitTimeout} s. ${lateness}`);
      await sleep(POLL_MS);
    }
  };
  return withProgress('Waiting for the browser', poll());
}
