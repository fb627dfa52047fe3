import type { Params } from '@angular/router';
import {
  listBusiest,
  listKeys,
  listServers,
  listVersions,
  type Busiest,
  type HubStatus,
  type Key,
  type Server,
} from '../../api';
import { format } from '../../core/format';
import { allPages } from '../../core/load';
import { failingInstance, serverFailureTexts, slowSince } from '../../core/server-failure';
import { stateTexts } from '../../kit/server-state';
import { texts } from './overview.texts';

const HOUR_MS = 3_600_000;
const EXPIRY_WARNING_MS = 7 * 24 * HOUR_MS;
const SERVERS_SHOWN = 8;
const OF_EACH_KIND = 4;
/** Fewer errors than these are the ordinary slips of agents. */
const WORRYING = { errors: 10, errorRate: 0.25 };

export interface Concern {
  tone: 'bad' | 'warn';
  title: string;
  /** In the hub's own words. */
  detail?: string;
  link: string[];
  query?: Params;
}

interface Findings {
  failing: { items: Server[]; total?: number };
  starting: Server[];
  stopped: { items: Server[]; total?: number };
  erring: Busiest[];
  expiring: Key[];
  /** Definitions that wait for a review. */
  waiting: number;
}

export async function readFindings(signal: AbortSignal): Promise<Findings> {
  const from = new Date(Date.now() - HOUR_MS).toISOString();
  const [failing, starting, stopped, busiest, keys, versions] = await Promise.all([
    listServers({ query: { failing: true, sort: '-state', limit: SERVERS_SHOWN }, signal }),
    allPages((page) => listServers({ query: { ...page, state: 'starting' }, signal })),
    listServers({ query: { state: 'stopped', limit: SERVERS_SHOWN }, signal }),
    allPages((page) => listBusiest({ query: { ...page, by: 'server', sort: '-errors', from }, signal })),
    listKeys({ query: { state: 'active', sort: 'expiresAt', limit: OF_EACH_KIND }, signal }),
    listVersions({ query: { waiting: true, limit: 1 }, signal }),
  ]);
  const erring = busiest.filter(
    ({ id, errors, errorRate }) => id && errors >= WORRYING.errors && errorRate >= WORRYING.errorRate,
  );
  const expiring = keys.items.filter(
    ({ expiresAt }) => expiresAt && Date.parse(expiresAt) < Date.now() + EXPIRY_WARNING_MS,
  );
  return { failing, starting, stopped, erring: erring.slice(0, OF_EACH_KIND), expiring, waiting: versions.total ?? 0 };
}

function ofServer({ id, name, status }: Server): Concern {
  const failure = failingInstance(status)?.lastFailure;
  const cause = failure ? serverFailureTexts[failure.code][0] : stateTexts.states.unhealthy;
  return { tone: 'bad', title: `${name} · ${cause}`, detail: failure?.reason, link: ['/servers', id] };
}

/** Those that have not failed, and take no calls all the same. */
function* ofUnready({ starting, stopped: { items, total = 0 } }: Findings): Generator<Concern> {
  const slow = starting.filter(({ status }) => slowSince(status, Date.now()));
  for (const { id, name } of slow.slice(0, OF_EACH_KIND))
    yield { tone: 'warn', title: texts.slowToStart(name), link: ['/servers', id] };
  if (total === 0) return;
  const detail = items.map(({ name }) => name).join(', ') + (total > items.length ? ', …' : '');
  yield { tone: 'warn', title: texts.stopped(total), detail, link: ['/servers'], query: { state: 'stopped' } };
}

function* ofHub({ configFile, index }: HubStatus): Generator<Concern> {
  if (configFile && (!configFile.applied || configFile.problems.length > 0)) {
    const title = configFile.applied ? texts.configProblems(configFile.problems.length) : texts.configNotApplied;
    yield {
      tone: configFile.applied ? 'warn' : 'bad',
      title,
      detail: configFile.problems[0],
      link: ['/settings'],
      query: { section: 'file' },
    };
  }
  if (index.state === 'failing') {
    yield {
      tone: 'warn',
      title: texts.indexFailing,
      detail: index.detail ?? undefined,
      link: ['/settings'],
      query: { section: 'search' },
    };
  }
}

/** These need only the status, which still comes while the database is away. */
export function* storageConcernsOf({ isDatabaseAvailable, callLog }: HubStatus): Generator<Concern> {
  if (!isDatabaseAvailable) yield { tone: 'bad', title: texts.databaseAway(callLog.unwritten), link: ['/log'] };
  if (callLog.dropped > 0) {
    const title = texts.callsDropped(callLog.dropped);
    yield { tone: 'warn', title, link: ['/settings'], query: { section: 'limits' } };
  }
}

/** The gravest first. */
export function* concernsOf(status: HubStatus, findings: Findings): Generator<Concern> {
  const { failing, erring, expiring, waiting } = findings;
  const { items, total = 0 } = failing;
  yield* items.map(ofServer);
  if (total > items.length)
    yield {
      tone: 'bad',
      title: texts.moreServers(total - items.length),
      link: ['/servers'],
      query: { state: 'failing' },
    };
  yield* ofHub(status);
  yield* ofUnready(findings);
  if (waiting > 0) yield { tone: 'warn', title: texts.awaitReview(waiting), link: ['/review'] };
  for (const { name, errorRate } of erring) {
    const query = { server: name, outcome: 'failed', period: 'hour' };
    yield { tone: 'warn', title: texts.failingCalls(name, format.percent(errorRate)), link: ['/calls'], query };
  }
  for (const { name, expiresAt } of expiring) {
    const title = texts.keyExpires(name, format.relative(expiresAt ?? 0, Date.now()));
    yield { tone: 'warn', title, link: ['/keys'], query: { q: name } };
  }
}
