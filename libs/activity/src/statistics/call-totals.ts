import { Injectable } from '@nestjs/common';
import { Database, WriteBehind } from '@toolway/database';
import { describeError, Logger } from '@toolway/environment';
import { DataSource } from 'typeorm';
import { isFailure } from '../call.entity.ts';
import type { Call } from '../call.ts';
import { storable } from '../storable.ts';
import type { CallTotalEntity, RoutingStep } from './call-total.entity.ts';
import { addTo, count, type Histogram } from './histogram.ts';

export const SPAN_MS = { minute: 60_000, hour: 3_600_000, day: 86_400_000 } as const;

const FLUSH_MS = 60_000;
/** A subject is part of an index entry, which holds about 2,700 bytes. */
const MAX_NAME_LENGTH = 256;

/** In one order, so that two replicas take their locks alike. */
const ADD = `
  INSERT INTO call_totals AS t
  SELECT span, dimension, to_timestamp(at / 1000), subject, name, calls, errors, timed, "totalMs", histogram, "tokensSaved"
  FROM json_to_recordset($1) AS given (span text, dimension text, at float8, subject text, name text, calls int,
                                       errors int, timed int, "totalMs" float8, histogram int[], "tokensSaved" bigint)
  ORDER BY 1, 2, 3, 4
  ON CONFLICT (span, dimension, at, subject) DO UPDATE SET name = excluded.name, calls = t.calls + excluded.calls,
    errors = t.errors + excluded.errors, timed = t.timed + excluded.timed, total_ms = t.total_ms + excluded.total_ms,
    tokens_saved = t.tokens_saved + excluded.tokens_saved,
    histogram = CASE WHEN t.histogram IS NOT NULL THEN ARRAY(
      SELECT coalesce(a, 0) + coalesce(b, 0) FROM unnest(t.histogram, excluded.histogram) WITH ORDINALITY AS h (a, b, n) ORDER BY n
    ) END`;

export interface Total {
  name: string;
  calls: number;
  errors: number;
  /** The calls that reached an instance. A refusal takes no time, and would only hide how slow they are. */
  timed: number;
  totalMs: number;
  histogram?: Histogram | null | undefined;
}

type Sum = Total & { tokensSaved?: number };
type Row = Total & Pick<CallTotalEntity, 'span' | 'dimension' | 'subject'> & { at: number; tokensSaved: number };

export function addTotal(sum: Total, other: Total): Total {
  sum.calls += other.calls;
  sum.errors += other.errors;
  sum.timed += other.timed;
  sum.totalMs += other.totalMs;
  if (other.histogram) addTo((sum.histogram ??= []), other.histogram);
  return sum;
}

export const noCalls = (name: string): Total => ({ name, calls: 0, errors: 0, timed: 0, totalMs: 0 });

function tally(totals: Map<string, Total>, subject: string, name: string, call: Call): Total {
  let total = totals.get(subject);
  if (!total) totals.set(subject, (total = noCalls(name)));
  total.calls++;
  if (call.instanceId !== undefined) {
    total.timed++;
    total.totalMs += call.durationMs;
  }
  if (isFailure(call.outcome)) total.errors++;
  return total;
}

/** What one minute has seen. Calls that reached no server are under the server ''. */
class Minute {
  readonly servers = new Map<string, Total>();
  readonly toolsByServer = new Map<string, Map<string, Total>>();
  readonly keys = new Map<string, Total>();
  readonly users = new Map<string, Total>();
  readonly routing = new Map<RoutingStep, Sum>();

  add(call: Call): void {
    const { server, principal, kind, name } = call;
    const total = tally(this.servers, server?.id ?? '', server?.name ?? '', call);
    if (call.instanceId !== undefined) count((total.histogram ??= []), call.durationMs);
    if (principal.kind === 'key') tally(this.keys, principal.id, principal.name, call);
    if (principal.user) tally(this.users, principal.user.id, principal.user.username, call);
    if (!server || kind !== 'tool') return;
    let tools = this.toolsByServer.get(server.id);
    if (!tools) this.toolsByServer.set(server.id, (tools = new Map<string, Total>()));
    tally(tools, name, name, call);
  }

  addSaving(step: RoutingStep, tokens: number): void {
    const { calls = 0, tokensSaved = 0 } = this.routing.get(step) ?? {};
    this.routing.set(step, { ...noCalls(step), calls: calls + 1, tokensSaved: tokensSaved + tokens });
  }

  *subjects(): Generator<[Row['dimension'], subject: string, Sum]> {
    for (const [id, total] of this.servers) {
      yield ['hub', '', { ...total, name: '', histogram: total.histogram ?? [] }];
      if (id) yield ['server', id, { ...total, histogram: total.histogram ?? [] }];
      for (const [own, tool] of this.toolsByServer.get(id) ?? []) {
        const name = storable(own.slice(0, MAX_NAME_LENGTH));
        yield ['tool', `${id}/${name}`, { ...tool, name: `${total.name}/${name}` }];
      }
    }
    for (const [id, total] of this.keys) yield ['key', id, total];
    for (const [id, total] of this.users) yield ['user', id, total];
    for (const [step, total] of this.routing) yield ['routing', step, total];
  }
}

/** Sums calls up in memory and adds the sums to the database each minute, so that statistics never read the log. */
@Injectable()
export class CallTotals {
  private readonly minutes = new Map<number, Minute>();
  private readonly writes: WriteBehind;

  constructor(
    private readonly dataSource: DataSource,
    private readonly logger: Logger,
    database: Database,
  ) {
    this.writes = new WriteBehind(database, FLUSH_MS, () => this.write());
  }

  add(calls: readonly Call[]): void {
    for (const call of calls) this.minuteAt(call.at).add(call);
  }

  addSaving(step: RoutingStep, tokens: number): void {
    this.minuteAt(Date.now()).addSaving(step, tokens);
  }

  /** Never rejects. */
  flush(): Promise<void> {
    return this.writes.flush();
  }

  private async write(): Promise<void> {
    if (this.minutes.size === 0) return;
    await this.dataSource.query(ADD, [JSON.stringify(this.takeRows())]).catch((error: unknown) => {
      this.logger.warn({ cause: describeError(error) }, 'A minute of calls is missing from the statistics');
    });
  }

  private minuteAt(time: number): Minute {
    const index = Math.floor(time / SPAN_MS.minute);
    let minute = this.minutes.get(index);
    if (!minute) this.minutes.set(index, (minute = new Minute()));
    this.writes.schedule();
    return minute;
  }

  private takeRows(): Row[] {
    const rows = new Map<string, Row>();
    for (const [index, minute] of this.minutes) {
      for (const [dimension, subject, total] of minute.subjects()) {
        const hasMinutes = Boolean(total.histogram) || dimension === 'routing';
        for (const span of hasMinutes ? (['minute', 'hour'] as const) : (['hour'] as const)) {
          const at = Math.floor((index * SPAN_MS.minute) / SPAN_MS[span]) * SPAN_MS[span];
          const key = `${span} ${dimension} ${at} ${subject}`;
          const row = rows.get(key) ?? { ...noCalls(total.name), span, dimension, at, subject, tokensSaved: 0 };
          rows.set(key, row);
          addTotal(row, total);
          row.tokensSaved += total.tokensSaved ?? 0;
        }
      }
    }
    this.minutes.clear();
    return [...rows.values()];
  }
}
