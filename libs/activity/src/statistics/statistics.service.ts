import { Injectable } from '@nestjs/common';
import { invalid } from '@toolway/access';
import { pageOf, type Page } from '@toolway/rest';
import { ServersService } from '@toolway/servers';
import { DataSource } from 'typeorm';
import { CallLog } from '../call-log.ts';
import { serverMeant } from '../server-filter.ts';
import { addTotal, CallTotals, noCalls, SPAN_MS, type Total } from './call-totals.ts';
import { percentile } from './histogram.ts';
import type { BusiestQuery, Figures, Statistics, StatisticsQuery } from './statistics.schema.ts';

const MAX_STEPS = 1500;
/** The years that RFC 3339 can write, less a day for rounding. */
const [EARLIEST, LATEST] = [0, Date.UTC(9999, 11, 31)];

const SERIES = `
  SELECT at, name, calls, errors, timed, total_ms AS "totalMs", histogram FROM call_totals
  WHERE span = $1 AND dimension = $2 AND at >= $3 AND at < $4 AND $5 IN (subject, name)`;

const ROUTING = `
  SELECT coalesce(sum(calls) FILTER (WHERE subject = 'list'), 0)::float8 AS lists,
         coalesce(sum(calls) FILTER (WHERE subject = 'search'), 0)::float8 AS searches,
         coalesce(sum(tokens_saved), 0)::float8 AS "tokensSaved"
  FROM call_totals WHERE span = $1 AND dimension = 'routing' AND at >= $2 AND at < $3`;

const BUSIEST = `
  SELECT subject AS id, (array_agg(name ORDER BY at DESC))[1] AS name, sum(calls)::float8 AS calls,
         sum(errors)::float8 AS errors, sum(timed)::float8 AS timed, sum(total_ms) AS "totalMs"
  FROM call_totals WHERE span = 'hour' AND dimension = $1 AND at >= $2 AND at < $3 GROUP BY subject`;

const CALLED = `
  SELECT DISTINCT subject FROM call_totals WHERE span = 'hour' AND dimension = 'tool' AND at > $1::timestamptz - interval '1 hour'`;

function figuresOf({ calls, errors, timed, totalMs, histogram }: Total): Figures {
  const at = (share: number): number | null => percentile(histogram ?? [], share);
  const meanMs = timed > 0 ? Number((totalMs / timed).toPrecision(3)) : null;
  return {
    calls,
    errors,
    errorRate: calls && errors / calls,
    meanMs,
    p50Ms: at(0.5),
    p95Ms: at(0.95),
    p99Ms: at(0.99),
  };
}

function periodOf({ from, to }: Pick<StatisticsQuery, 'from' | 'to'>, stepMs: number): [Date, Date] {
  const end = to === undefined ? Date.now() + 1 : Date.parse(to);
  const start = from === undefined ? end - SPAN_MS.day : Date.parse(from);
  if (start < EARLIEST || start >= end || end > LATEST) {
    throw invalid([{ field: 'from', detail: 'must be before "to", and both between the years 1970 and 9999' }]);
  }
  return [new Date(Math.floor(start / stepMs) * stepMs), new Date(Math.ceil(end / stepMs) * stepMs)];
}

@Injectable()
export class StatisticsService {
  constructor(
    private readonly dataSource: DataSource,
    private readonly callLog: CallLog,
    private readonly totals: CallTotals,
    private readonly servers: ServersService,
  ) {}

  async series({ step, server, ...period }: StatisticsQuery): Promise<Statistics> {
    const stepMs = SPAN_MS[step];
    const [from, to] = periodOf(period, stepMs);
    const length = (to.getTime() - from.getTime()) / stepMs;
    if (length > MAX_STEPS) throw invalid([{ field: 'step', detail: `gives over ${MAX_STEPS} steps in this period` }]);
    const span = step === 'minute' ? 'minute' : 'hour';
    const values = [span, server ? 'server' : 'hub', from, to, serverMeant(this.servers, server) ?? ''];
    const steps = Array.from({ length }, () => noCalls(''));
    for (const row of await this.read<Total & { at: Date }>(SERIES, values)) {
      addTotal(steps[Math.floor((row.at.getTime() - from.getTime()) / stepMs)] ?? noCalls(''), row);
    }
    const [smartRouting] = await this.dataSource.query<[Statistics['smartRouting']]>(ROUTING, [span, from, to]);
    return {
      from: from.toISOString(),
      to: to.toISOString(),
      step,
      total: figuresOf(steps.reduce(addTotal, noCalls(''))),
      series: steps.map((total, at) => ({
        at: new Date(from.getTime() + at * stepMs).toISOString(),
        ...figuresOf(total),
      })),
      smartRouting,
    };
  }

  async busiest({ by, ...query }: BusiestQuery): Promise<Page<object>> {
    const rows = await this.read<Total & { id: string }>(BUSIEST, [by, ...periodOf(query, SPAN_MS.hour)]);
    return pageOf(rows, query, {
      orders: {
        calls: ({ calls }) => calls,
        errors: ({ errors }) => errors,
        meanMs: ({ timed, totalMs }) => timed && totalMs / timed,
        name: ({ name }) => name,
      },
      idOf: ({ id }) => id,
      textOf: ({ name }) => name,
      show: (row) => ({ ...row, ...figuresOf(row) }),
    });
  }

  /** Tells of a server's tool whether it has been called, to the hour. */
  async toolsCalledSince(from: Date): Promise<(serverId: string, name: string) => boolean> {
    const called = new Set((await this.read<{ subject: string }>(CALLED, [from])).map(({ subject }) => subject));
    return (serverId, name) => called.has(`${serverId}/${name}`);
  }

  private async read<Row>(sql: string, values: unknown[]): Promise<Row[]> {
    await this.callLog.flush();
    await this.totals.flush();
    return this.dataSource.query<Row[]>(sql, values);
  }
}
