import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { ExportResultCode, type ExportResult } from '@opentelemetry/core';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import type { ReadableSpan, SpanExporter } from '@opentelemetry/sdk-trace-base';
import { describeError, VERSION, type Logger, type OutboundHttp, type OutboundRequest } from '@toolway/environment';
import type { Collector } from '../collector.ts';

const ENCODINGS = {
  'http/protobuf': { serializer: ProtobufTraceSerializer, type: 'application/x-protobuf' },
  'http/json': { serializer: JsonTraceSerializer, type: 'application/json' },
};
/** Those after which OTLP has a client try again. */
const PASSING_STATUSES = [429, 502, 503, 504];
const PAUSES_MS = [250, 1000, 4000];

interface Setback {
  readonly cause: string;
  /** Nothing if another try would end the same way. */
  readonly retryAfterMs?: number;
}

/** OTLP over HTTP. The SDK's own exporter would go around `OutboundHttp`, and so around the forward proxy. */
export class Exporter implements SpanExporter {
  readonly counts = { exported: 0, failed: 0 };
  private readonly underWay = new Map<AbortController, Promise<void>>();
  private isFailing = false;

  constructor(
    private readonly collector: Collector,
    private readonly http: OutboundHttp,
    private readonly logger: Logger,
  ) {}

  export(spans: ReadableSpan[], done: (result: ExportResult) => void): void {
    const controller = new AbortController();
    const { timeoutMs } = this.collector;
    const timer = setTimeout(() => controller.abort(`The collector took over ${timeoutMs} ms.`), timeoutMs);
    const sending = this.send(spans, controller.signal)
      .catch((error: unknown) => describeError(controller.signal.reason ?? error))
      .then((cause) => {
        clearTimeout(timer);
        this.underWay.delete(controller);
        this.note(spans.length, cause);
        done({ code: cause === undefined ? ExportResultCode.SUCCESS : ExportResultCode.FAILED });
      });
    this.underWay.set(controller, sending);
  }

  async shutdown(): Promise<void> {
    await Promise.all(this.underWay.values());
  }

  abandon(): void {
    for (const controller of this.underWay.keys()) controller.abort('The hub has stopped.');
  }

  /** Resolves with the cause if the collector has not taken them. */
  private async send(spans: ReadableSpan[], signal: AbortSignal): Promise<string | undefined> {
    const { protocol, compression } = this.collector;
    const { serializer, type } = ENCODINGS[protocol];
    const bytes = serializer.serializeRequest(spans) ?? new Uint8Array();
    const headers = {
      'user-agent': `toolway/${VERSION}`,
      ...this.collector.headers,
      'content-type': type,
      ...(compression === 'gzip' && { 'content-encoding': 'gzip' }),
    };
    const body = compression === 'gzip' ? await promisify(gzip)(bytes) : bytes;
    const request = { method: 'POST', headers, body, signal } as const;

    let setback = await this.post(request);
    for (const pauseMs of PAUSES_MS) {
      if (setback?.retryAfterMs === undefined) break;
      const waitMs = Math.min(Math.max(pauseMs, setback.retryAfterMs), this.collector.timeoutMs);
      if (await sleep(waitMs, false, { signal }).catch(() => true)) break;
      setback = await this.post(request);
    }
    return setback?.cause;
  }

  private async post(request: OutboundRequest): Promise<Setback | undefined> {
    try {
      const { statusCode, headers, body } = await this.http.request(this.collector.url, request);
      await body.dump();
      if (statusCode < 300) return undefined;
      const cause = `The collector answered ${statusCode}.`;
      if (!PASSING_STATUSES.includes(statusCode)) return { cause };
      return { cause, retryAfterMs: 1000 * Number(headers['retry-after']) || 0 };
    } catch (error) {
      request.signal.throwIfAborted();
      return { cause: describeError(error), retryAfterMs: 0 };
    }
  }

  private note(spans: number, cause: string | undefined): void {
    const isFailing = cause !== undefined;
    this.counts[isFailing ? 'failed' : 'exported'] += spans;
    if (isFailing === this.isFailing) return;
    this.isFailing = isFailing;
    if (isFailing) this.logger.warn({ cause }, 'Cannot export spans; they are lost meanwhile');
    else this.logger.info('Spans are exported again');
  }
}
