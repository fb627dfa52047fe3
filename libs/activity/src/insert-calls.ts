import type { EntityManager } from 'typeorm';
import type { Call } from './call.ts';
import { storable } from './storable.ts';

/**
 * What many calls of a batch have in common is sent once, as a series, since parsing is much of an insert's cost.
 * The join may shuffle them, and the ids must follow their order, which they give within a millisecond.
 */
const INSERT = `
  INSERT INTO calls (at, duration_ms, outcome, principal_id, principal_name, username, endpoint, server_id, server_name, instance_id, kind, name,
                     request, response, error_code)
  SELECT to_timestamp($1 + t.at / 1000::float8), t.micros / 1000::real,
         s.outcome, s.principal_id, s.principal_name, s.username, s.endpoint, s.server_id, s.server_name,
         s.instance_id, s.kind, t.name, t.request, t.response, t.error_code
  FROM unnest($2::int[], $3::int8[], $4::int8[], $5::text[], $7::text[], $8::text[], $9::int[])
    WITH ORDINALITY AS t (series, at, micros, name, request, response, error_code, place)
  JOIN json_to_recordset($6) AS s (series int, outcome text, principal_id text, principal_name text, username text,
                                   endpoint text, server_id uuid, server_name text, instance_id text, kind text) USING (series)
  ORDER BY t.place`;

const isSameSeries = (a: Call, b: Call): boolean =>
  a.outcome === b.outcome && a.endpoint === b.endpoint && a.kind === b.kind && a.instanceId === b.instanceId;

/** A server may send any number, and one that the column cannot hold would fail a whole batch. */
const storableCodeOf = ({ errorCode = NaN }: Call): number | null => ((errorCode | 0) === errorCode ? errorCode : null);

/** Writes a batch in one statement. */
export async function insertCalls(manager: EntityManager, calls: readonly Call[]): Promise<void> {
  const origin = calls[0]?.at ?? 0;
  const series: object[] = [];
  const known = new Map<Call['principal'], Map<Call['server'], { call: Call; index: number }[]>>();
  const seriesOf = (call: Call): number => {
    const { principal, server } = call;
    let byServer = known.get(principal);
    if (!byServer) known.set(principal, (byServer = new Map<Call['server'], []>()));
    const alike = byServer.get(server) ?? [];
    const found = alike.find((other) => isSameSeries(other.call, call));
    if (found) return found.index;
    const index = series.length;
    byServer.set(server, [...alike, { call, index }]);
    series.push({
      series: index,
      outcome: call.outcome,
      principal_id: principal.id,
      principal_name: principal.name,
      username: principal.user?.username,
      endpoint: call.endpoint,
      server_id: server?.id,
      server_name: server?.name,
      instance_id: call.instanceId,
      kind: call.kind,
    });
    return index;
  };
  const hasPayloads = calls.some(({ payloads }) => payloads);
  const numbers = (valueOf: (call: Call) => number): string => `{${calls.map(valueOf).join()}}`;

  await manager.query(INSERT, [
    origin / 1000,
    numbers(seriesOf),
    numbers(({ at }) => at - origin),
    numbers(({ durationMs }) => Math.round(durationMs * 1000)),
    calls.map(({ name }) => storable(name)),
    JSON.stringify(series, (_, value: unknown) => (typeof value === 'string' ? storable(value) : value)),
    // A list that is shorter than the others is filled up with nulls.
    hasPayloads ? calls.map(({ payloads }) => payloads?.request) : [],
    hasPayloads ? calls.map(({ payloads }) => payloads?.response) : [],
    calls.some(({ errorCode }) => errorCode !== undefined) ? calls.map(storableCodeOf) : [],
  ]);
}
