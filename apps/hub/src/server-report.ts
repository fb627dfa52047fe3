import { setTimeout as sleep } from 'node:timers/promises';
import { CatalogService } from '@toolway/catalog';
import { ServersService, type Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import type { Hub } from './start-hub.ts';

const WAIT_MS = 15_000;
const POLL_MS = 100;
const MAX_NAME_COLUMN = 32;

/** A line for each server as it comes up or fails to. What happens after the wait is in the log. */
export async function* serverReport({ app }: Hub, signal: AbortSignal): AsyncGenerator<string> {
  const supervisor = app.get(Supervisor);
  const catalog = app.get(CatalogService);
  const unreported = new Set(app.get(ServersService).current);
  const width = [...unreported].reduce((most, { name }) => Math.max(most, Math.min(name.length, MAX_NAME_COLUMN)), 0);

  const outcomeOf = ({ id, enabled }: Server): string | undefined => {
    if (!enabled) return 'disabled';
    const { state, cause } = supervisor.statusOf(id);
    if (cause !== undefined) return `${state === 'needs-value' ? 'needs a value' : 'failed'}: ${cause}`;
    if (state !== 'ready' || catalog.unreadSince(id, 'tools') !== undefined) return undefined;
    const { items = [], problems = [] } = catalog.current.offers.get(id)?.lists.tools ?? {};
    return [`ready, ${items.length} ${items.length === 1 ? 'tool' : 'tools'}`, ...problems].join('\n');
  };

  yield unreported.size > 0 ? 'Servers' : 'There are no servers yet.';
  const deadline = performance.now() + WAIT_MS;
  while (unreported.size > 0 && !signal.aborted) {
    for (const server of unreported) {
      const outcome = outcomeOf(server) ?? (performance.now() > deadline ? 'still starting' : undefined);
      if (outcome === undefined) continue;
      unreported.delete(server);
      yield `  ${server.name.padEnd(width)}  ${outcome.replaceAll('\n', `\n${' '.repeat(width + 4)}`)}`;
    }
    if (unreported.size > 0) await sleep(POLL_MS);
  }
}
