/** Some models embed a request and the text that answers it differently. */
export type TextKind = 'query' | 'document';

/** Turns texts into vectors that lie close together when the texts are alike in meaning. */
export interface EmbeddingProvider {
  /** Names the vector space. Vectors made under different ids must never be compared. */
  readonly id: string;
  /** How many texts to give it at once, at most. */
  readonly batchSize: number;
  /** One vector of unit length per text, in order. It tries once. */
  embed(texts: readonly string[], kind: TextKind, signal: AbortSignal): Promise<Float32Array[]>;
}

/** A failure whose message any caller may read. Its cause is for admins, and may name paths and hosts. */
export class EmbeddingError extends Error {
  /** Fewer texts, or shorter ones, may be accepted. */
  readonly mayBeTooMuch: boolean;
  /** The service is over a rate limit, through no fault of the texts. */
  readonly isRateLimit: boolean;
  readonly retryAfterMs: number;

  constructor(
    message: string,
    details: { cause?: unknown; mayBeTooMuch?: boolean; isRateLimit?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message, { cause: details.cause });
    this.mayBeTooMuch = details.mayBeTooMuch ?? false;
    this.isRateLimit = details.isRateLimit ?? false;
    this.retryAfterMs = details.retryAfterMs ?? 0;
  }

  static from(error: unknown, message: string): EmbeddingError {
    return error instanceof EmbeddingError ? error : new EmbeddingError(message, { cause: error });
  }
}
