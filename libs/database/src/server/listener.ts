import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type Logger } from '@toolway/environment';
import pg from 'pg';

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5000;

/** Listens on a connection of its own, and reconnects until the signal aborts. The caller then cuts the socket. */
export async function keepListening(
  config: pg.ClientConfig,
  channel: string,
  onNotify: () => void,
  logger: Logger,
  signal: AbortSignal,
): Promise<void> {
  const notify = () => {
    try {
      if (!signal.aborted) onNotify();
    } catch (error) {
      logger.error({ channel, cause: describeError(error) }, 'Failed to act on a database notification');
    }
  };

  let retryMs = FIRST_RETRY_MS;
  while (!signal.aborted) {
    const client = new pg.Client(config).on('notification', notify);
    const lost = new Promise<unknown>((resolve) => client.on('error', resolve));
    let cause: unknown;
    try {
      await client.connect();
      await client.query(`LISTEN ${pg.escapeIdentifier(channel)}`);
      retryMs = FIRST_RETRY_MS;
      notify();
      cause = await lost;
    } catch (error) {
      cause = error;
    }
    client.connection.stream.destroy();

    const isStillWanted = await sleep(retryMs, true, { signal }).catch(() => false);
    if (isStillWanted && retryMs === FIRST_RETRY_MS) {
      logger.warn({ channel, cause: describeError(cause) }, 'Lost the connection for notifications; reconnecting');
    }
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  }
}
