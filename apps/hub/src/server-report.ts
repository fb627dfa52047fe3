import { setTimeout as sleep } from 'node:timers/promises';
import { CatalogService } from '@toolway/catalog';
import { ServersService, type Server } from '@toolway/servers';
import { ReportsService, type InstanceReport, type State } from '@toolway/supervision';
import { NameCheck } from '@toolway/view';
import type { Hub } from './start-hub.ts';

const WAIT_MS = 15_000;
const POLL_MS = 100;
const MAX_NAME_COLUMN = 32;

const PHASES = { queued: ', behind other servers', downloading: ', perhaps downloading its package' };

const VERDICTS: Partial<Record<State, string>> = { 'needs-value': 'needs a value', 'needs-sign-in': 'needs a sign-in' };

function failureOf({ state, lastFailure }: InstanceReport, label: string): string | undefined {
  if (!lastFailure || state === 'ready') return undefined;
  const { reason, remedy, output } = lastFailure;
  const verdict = VERDICTS[state] ?? 'failed';
  return `${label}${verdict}: ${reason} ${remedy}${output && `\nIts last output:\n${output}`}`;
}

/** A line for each server as it comes up or fails to. What happens after the wait is in the log. */
export async function* serverReport({ app }: Hub, signal: AbortSignal): AsyncGenerator<string> {
  const reports = app.get(ReportsService);
  const catalog = app.get(CatalogService);
  const nameCheck = app.get(NameCheck);
  const unreported = new Set(app.get(ServersService).current);
  const width = [...unreported].reduce((most, { name }) => Math.max(most, Math.min(name.length, MAX_NAME_COLUMN)), 0);

  const outcomeOf = (server: Server, isLate: boolean): string | undefined => {
    const { id, enabled, instances } = server;
    const all = reports.instancesOf(id).filter(({ state }) => state !== 'disabled');
    if (!enabled || all.length === 0) return 'disabled';
    const failures = all.flatMap((one) => failureOf(one, instances.length > 1 ? `instance ${one.id} ` : '') ?? []);
    if (failures.length === all.length) return failures.join('\n');
    const starting = all.find(({ state, lastFailure }) => state === 'starting' && !lastFailure);
    if (starting || catalog.unreadSince(id, 'tools') !== undefined) {
      return isLate ? `still starting${starting?.phase ? PHASES[starting.phase] : ''}` : undefined;
    }
    if (!isLate && catalog.unreadSince(id, 'prompts') !== undefined) return undefined;
    const { items = [], problems = [] } = catalog.current.offers.get(id)?.lists.tools ?? {};
    const ready = all.filter(({ state }) => state === 'ready').length;
    const state = ready === 0 ? 'starts on demand' : all.length > 1 ? `${ready} of ${all.length} ready` : 'ready';
    const summary = `${state}, ${items.length} ${items.length === 1 ? 'tool' : 'tools'}`;
    return [summary, ...failures, ...problems, ...nameCheck.problemsOf(server)].join('\n');
  };

  yield unreported.size > 0 ? 'Servers' : 'There are no servers yet.';
  const deadline = performance.now() + WAIT_MS;
  while (unreported.size > 0 && !signal.aborted) {
    for (const server of unreported) {
      const outcome = outcomeOf(server, performance.now() > deadline);
      if (outcome === undefined) continue;
      unreported.delete(server);
      yield `  ${server.name.padEnd(width)}  ${outcome.replaceAll('\n', `\n${' '.repeat(width + 4)}`)}`;
    }
    if (unreported.size > 0) await sleep(POLL_MS);
  }
}
