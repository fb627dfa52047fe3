import { BOUNDS_MS, type Durations } from '@toolway/activity';

type Labels = Readonly<Record<string, string>>;
type Series<Value> = readonly (readonly [Labels, Value])[];

/** A metric with its present values, as a prom-client registry reads it. Being made anew, it has no stale series. */
export interface Family {
  readonly name: string;
  readonly help: string;
  readonly type: 'counter' | 'gauge' | 'histogram';
  readonly values: readonly { metricName?: string; labels: Labels; value: number }[];
}

const familyOf =
  (type: Family['type']) =>
  (name: string, help: string, series: number | boolean | Series<number | boolean>): Family => {
    const all: Series<number | boolean> = typeof series === 'object' ? series : [[{}, series]];
    return { name, help, type, values: all.map(([labels, value]) => ({ labels, value: Number(value) })) };
  };

export const counter = familyOf('counter');
export const gauge = familyOf('gauge');

export function histogram(name: string, help: string, series: Series<Durations>): Family {
  const values = series.flatMap(([labels, { buckets, totalMs }]) => {
    let count = 0;
    const cumulative = Array.from(buckets, (inBucket, index) => {
      const bound = BOUNDS_MS[index];
      const le = bound === undefined ? '+Inf' : String(bound / 1000);
      return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: (count += inBucket) };
    });
    return [
      ...cumulative,
      { metricName: `${name}_sum`, labels, value: totalMs / 1000 },
      { metricName: `${name}_count`, labels, value: count },
    ];
  });
  return { name, help, type: 'histogram', values };
}

/** A series for each member of a record, with its key as one more label. */
export const byLabel = (label: string, counts: Readonly<Record<string, number | boolean>>, labels: Labels = {}) =>
  Object.entries(counts).map(([key, value]) => [{ ...labels, [label]: key }, value] as const);
