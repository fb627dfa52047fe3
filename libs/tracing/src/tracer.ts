export type Attributes = Readonly<Record<string, string | number | undefined>>;

/** The headers of a request, or the `_meta` of a message. */
export type Carrier = Readonly<Record<string, unknown>>;

export interface Ending {
  /** In place of the name that it began with. */
  readonly name?: string | undefined;
  /** What kind of failure it was. Never a message, which may quote arguments. */
  readonly errorType?: string | undefined;
  readonly attributes?: Attributes;
}

export interface Span {
  readonly traceId: string;
  /** `traceparent` and `tracestate`, which make this the parent of what their receiver does. */
  readonly carrier: Readonly<Record<string, string>>;
  /** Begins the span of a request that the hub sends. */
  call(name: string, attributes: Attributes): Span;
  end(ending?: Ending): void;
}

/** What the hub needs of OpenTelemetry, so that no other part of it loads that. */
export interface Tracer {
  /** Of spans, since the process started. */
  readonly counts: Readonly<{ exported: number; failed: number }>;
  /** Begins the span of a request that the hub answers. Its parent is in `meta`, or else in `headers`. */
  serve(name: string, attributes: Attributes, headers: Carrier, meta?: Carrier): Span;
  /** Sends what is left, within a bound. Never rejects. */
  stop(): Promise<void>;
}
