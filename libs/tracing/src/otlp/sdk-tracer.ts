import { setTimeout as sleep } from 'node:timers/promises';
import * as api from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { VERSION, type Logger, type OutboundHttp } from '@toolway/environment';
import type { Collector } from '../collector.ts';
import type { Attributes, Carrier, Ending, Span, Tracer } from '../tracer.ts';
import { Exporter } from './exporter.ts';

const LAST_EXPORT_MS = 2000;
/** `_meta` can hold any JSON, and what it holds goes on in a header. */
const HEADER_VALUE = /^[\t -~]{1,1024}$/;

const propagator = new W3CTraceContextPropagator();
const getter: api.TextMapGetter<Carrier> = {
  keys: Object.keys,
  get(carrier, key) {
    const value = carrier[key];
    return typeof value === 'string' && HEADER_VALUE.test(value) ? value : undefined;
  },
};

const parentIn = (carrier: Carrier): api.SpanContext | undefined =>
  api.trace.getSpanContext(propagator.extract(api.ROOT_CONTEXT, carrier, getter));

const contextOf = (parent: api.SpanContext | undefined): api.Context =>
  parent ? api.trace.setSpanContext(api.ROOT_CONTEXT, parent) : api.ROOT_CONTEXT;

/** Its parent is always named, so that no context has to follow the hub's promises. */
class SdkSpan implements Span {
  private readonly span: api.Span;

  constructor(
    private readonly tracer: api.Tracer,
    name: string,
    options: api.SpanOptions,
    parent: api.SpanContext | undefined,
  ) {
    this.span = tracer.startSpan(name, options, contextOf(parent));
  }

  get traceId(): string {
    return this.span.spanContext().traceId;
  }

  get carrier(): Record<string, string> {
    const carrier: Record<string, string> = {};
    propagator.inject(contextOf(this.span.spanContext()), carrier, api.defaultTextMapSetter);
    return carrier;
  }

  call(name: string, attributes: Attributes): Span {
    return new SdkSpan(this.tracer, name, { kind: api.SpanKind.CLIENT, attributes }, this.span.spanContext());
  }

  end({ name, errorType, attributes }: Ending = {}): void {
    const { span } = this;
    if (name !== undefined) span.updateName(name);
    if (attributes) span.setAttributes(attributes);
    if (errorType !== undefined)
      span.setAttribute('error.type', errorType).setStatus({ code: api.SpanStatusCode.ERROR });
    span.end();
  }
}

/** The SDK tells of a variable that it cannot read, and of spans for which its queue had no room. */
function heedSdk(logger: Logger): void {
  const warn = (cause: string): void => logger.warn({ cause }, 'The OpenTelemetry SDK has a complaint');
  const ignore = (): void => undefined;
  api.diag.setLogger(
    { error: warn, warn, info: ignore, debug: ignore, verbose: ignore },
    { logLevel: api.DiagLogLevel.WARN, suppressOverrideMessage: true },
  );
  // It would repeat each failed export, which the exporter reports once.
  setGlobalErrorHandler(ignore);
}

/** The SDK reads the variables for the resource, the sampler, batches and limits from the process itself. */
export function startTracer(collector: Collector, replica: string, http: OutboundHttp, logger: Logger): Tracer {
  heedSdk(logger);
  const exporter = new Exporter(collector, http, logger);
  const own = { 'service.name': 'toolway', 'service.version': VERSION, 'service.instance.id': replica };
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes(own))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporter)],
  });
  const tracer = provider.getTracer('toolway', VERSION);

  return {
    counts: exporter.counts,

    serve(name, attributes, headers, meta) {
      const ofTransport = parentIn(headers);
      const ofMessage = meta && parentIn(meta);
      const links =
        ofMessage && ofTransport && ofMessage.spanId !== ofTransport.spanId ? [{ context: ofTransport }] : [];
      return new SdkSpan(tracer, name, { kind: api.SpanKind.SERVER, attributes, links }, ofMessage ?? ofTransport);
    },

    async stop() {
      const flushed = provider.shutdown().catch(() => undefined);
      await Promise.race([flushed, sleep(LAST_EXPORT_MS, undefined, { ref: false })]);
      exporter.abandon();
    },
  };
}
