import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { isOutage } from '../outage.ts';

const PAUSE_MS = 500;
const TICK_MS = 250;
const SILENT_TICKS = 16;

/** Counted in ticks, so that a stall of this process is not taken for the server's. */
function unlessSilent(work: Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    let ticks = 0;
    const timer = setInterval(() => {
      if (++ticks < SILENT_TICKS) return;
      clearInterval(timer);
      reject(new Silence(`no answer in ${(SILENT_TICKS * TICK_MS) / 1000} s`));
    }, TICK_MS);
    work.then(resolve, reject).finally(() => clearInterval(timer));
  });
}

class Silence extends Error {}

/**
 * Asks the server twice a second whether it is there, until the signal aborts, and reports nothing or the cause of an
 * outage. It has a connection of its own, since a pool that is busy says nothing of the server.
 */
export async function keepWatch(
  config: pg.ClientConfig,
  report: (outage?: unknown) => void,
  signal: AbortSignal,
): Promise<void> {
  const pause = (): Promise<boolean> => sleep(PAUSE_MS, true, { signal }).catch(() => false);
  for (let isWanted = await pause(); isWanted;) {
    const client = new pg.Client(config).on('error', () => undefined);
    let wasConnected = false;
    try {
      await unlessSilent(client.connect());
      do {
        await unlessSilent(client.query('SELECT 1'));
        wasConnected = true;
        report();
      } while (await pause());
      return;
    } catch (error) {
      if (signal.aborted) return;
      // Only this connection may have been ended.
      if (wasConnected && !(error instanceof Silence)) continue;
      // A server that is full, or has a new password, still serves the connections that it has.
      report(error instanceof pg.DatabaseError && !isOutage(error) ? undefined : error);
    } finally {
      client.connection.stream.destroy();
    }
    isWanted = await pause();
  }
}
