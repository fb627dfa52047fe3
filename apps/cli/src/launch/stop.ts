import { setTimeout as sleep } from 'node:timers/promises';
import { CONTROL } from '@toolway/local-socket';
import { CommandError } from '../failure.ts';
import type { LocalHub } from '../hub/local-hubs.ts';
import { isBusy, isRefusal, readText, send } from '../hub/send.ts';
import { withProgress } from '../output/progress.ts';

const BUSY_MS = 100;
const PATIENCE_MS = { normal: 60_000, forced: 3000 };

export interface StopOptions {
  force?: true;
  timeout?: number;
}

/** The hub holds the connection until its process has ended. Only a socket that then refuses proves that it has. */
async function askToStop({ record }: LocalHub, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      const response = await send(record, { method: 'POST', path: CONTROL.stop, signal });
      await readText(response);
      if (response.status !== 202) throw new CommandError('This hub runs inside another program, which must stop it.');
    } catch (error) {
      if (isRefusal(error)) return;
      if (isBusy(error)) await sleep(BUSY_MS);
      else if (!['ECONNRESET', 'EPIPE'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
  }
}

/** Resolves when the process has ended. */
export async function stop(hub: LocalHub, { force, timeout }: StopOptions): Promise<void> {
  const { pid, isHere } = hub.record;
  const patienceMs = timeout ?? (force ? PATIENCE_MS.forced : PATIENCE_MS.normal);
  const waiting = new AbortController();
  const timer = setTimeout(() => {
    // Its socket has not refused yet, so the process that has this number is still the hub.
    if (force && isHere) kill(pid);
    else waiting.abort();
  }, patienceMs);
  try {
    await withProgress('Stopping the hub', askToStop(hub, waiting.signal));
  } catch (error) {
    if (!waiting.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  if (!waiting.signal.aborted) return;
  const remedy = isHere ? 'Wait, or add --force.' : 'It runs on another host or in a container, so end it there.';
  throw new CommandError(`The hub (process ${pid}) has not stopped after ${patienceMs / 1000} s. ${remedy}`);
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself this moment.
  }
}
