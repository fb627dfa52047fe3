import { unescape } from 'node:querystring';
import type { Variables } from '@toolway/environment';
import { z } from 'zod';

/** Where spans go, and how. */
export interface Collector {
  readonly url: URL;
  readonly protocol: 'http/protobuf' | 'http/json';
  readonly headers: Readonly<Record<string, string>>;
  readonly compression: 'gzip' | 'none';
  readonly timeoutMs: number;
}

const DEFAULT_ENDPOINT = 'http://localhost:4318';

const address = z
  .url({ protocol: /^https?$/, error: `must be an address such as ${DEFAULT_ENDPOINT}` })
  .transform((text) => new URL(text));
const exporters = z
  .string()
  .transform((text) => text.toLowerCase().split(/\s*,\s*/))
  .refine((names) => names.includes('otlp') || names.includes('none'), 'must be otlp or none');
const protocol = z.enum(
  ['http/protobuf', 'http/json'],
  'must be http/protobuf or http/json, which a collector takes on port 4318',
);
const header = z
  .string()
  .regex(/^\s*[\w.-]+\s*=[ -~]*$/, 'must be pairs such as api-key=secret,tenant=a')
  .transform((pair): [string, string] => {
    const at = pair.indexOf('=');
    return [pair.slice(0, at).trim().toLowerCase(), unescape(pair.slice(at + 1).trim())];
  });
const headers = z
  .string()
  .transform((text) => text.split(',').filter((pair) => pair.trim()))
  .pipe(z.array(header));
const milliseconds = z
  .string()
  .regex(/^[1-9]\d{0,8}$/, 'must be a number of milliseconds')
  .transform(Number);

function tracesUrlBelow(base: URL): URL {
  base.pathname = base.pathname.replace(/\/?$/, '/v1/traces');
  return base;
}

/** What OpenTelemetry's variables say. Nothing if they ask for no traces. Throws if one cannot be followed. */
export function collectorIn(variables: Variables): Collector | undefined {
  function read<T>(schema: z.ZodType<T, string>, name: string): T | undefined {
    const text = variables[name]?.trim();
    if (!text) return undefined;
    const parsed = schema.safeParse(text);
    if (!parsed.success) throw new Error(`${name} ${parsed.error.issues[0]?.message ?? 'is not valid'}.`);
    return parsed.data;
  }
  const option = <T>(schema: z.ZodType<T, string>, name: string): T | undefined =>
    read(schema, `OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? read(schema, `OTEL_EXPORTER_OTLP_${name}`);

  if (variables.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true') return undefined;
  const asked = read(exporters, 'OTEL_TRACES_EXPORTER');
  if (asked?.includes('none')) return undefined;
  const url =
    read(address, 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT') ??
    read(address.transform(tracesUrlBelow), 'OTEL_EXPORTER_OTLP_ENDPOINT') ??
    (asked && tracesUrlBelow(new URL(DEFAULT_ENDPOINT)));
  if (!url) return undefined;
  return {
    url,
    protocol: option(protocol, 'PROTOCOL') ?? 'http/protobuf',
    headers: Object.fromEntries(option(headers, 'HEADERS') ?? []),
    compression: option(z.enum(['gzip', 'none'], 'must be gzip or none'), 'COMPRESSION') ?? 'none',
    timeoutMs: option(milliseconds, 'TIMEOUT') ?? 10_000,
  };
}
