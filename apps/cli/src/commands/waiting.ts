import { Option, type Command } from 'commander';
import type { Query } from '../hub/hub-client.ts';
import { seconds } from '../input/values.ts';
import { withProgress } from '../output/progress.ts';

/** The longest that the REST API waits. */
const MAX_WAIT_S = 110;

export interface WaitOptions {
  wait?: true;
  waitTimeout?: number;
}

export const addWaitOptions = (command: Command, state = 'ready'): Command =>
  command
    .option('--wait', `return once it is ${state}, and fail if it does not become so`)
    .addOption(
      new Option('--wait-timeout <seconds>', `how long to wait (default and most: ${MAX_WAIT_S})`)
        .argParser(seconds(MAX_WAIT_S))
        .implies({ wait: true }),
    );

/** Sends a request about a server, with the query that makes the hub wait if that is wished. */
export function waiting<Result>(
  { wait, waitTimeout = MAX_WAIT_S }: WaitOptions,
  name: string,
  request: (query: Query) => Promise<Result>,
  state: 'ready' | 'stopped' = 'ready',
): Promise<Result> {
  return wait
    ? withProgress(`Waiting for "${name}"`, request({ wait: state, timeoutMs: waitTimeout * 1000 }))
    : request({});
}
