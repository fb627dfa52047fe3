import { describeError } from '@toolway/environment';
import { APIConnectionTimeoutError, APIError } from 'openai';
import { EmbeddingError } from '../embedding-provider.ts';

const MAX_CAUSE_LENGTH = 300;
/** What services answer to too many texts, or to one that is too long. */
const TOO_MUCH = [400, 413, 422];
const TOO_MANY_REQUESTS = 429;

/** The service's own words are for the log alone, so a caller gets these. */
const ADVICE: Partial<Record<number, string>> = {
  400: 'Check the model and smartRouting.embeddingDimensions',
  401: 'Check its key',
  403: 'Check that its key may use the model',
  404: 'Check its address and the model',
  429: 'Its rate limit or quota is used up',
};

/** What an error of the `openai` client means for indexing. */
export function failureOf(error: unknown, key: string): EmbeddingError {
  // A refusal may quote the key.
  const text = key ? describeError(error).replaceAll(key, '***') : describeError(error);
  const cause = text.slice(0, MAX_CAUSE_LENGTH);
  const { status, headers } = error instanceof APIError ? (error as APIError) : {};
  if (status === undefined) {
    const what = error instanceof APIConnectionTimeoutError ? 'did not answer in time' : 'cannot be reached';
    return new EmbeddingError(`The embedding service ${what}`, { cause });
  }
  const advice = ADVICE[status];
  return new EmbeddingError(`The embedding service answered ${status}${advice ? `. ${advice}` : ''}`, {
    cause,
    mayBeTooMuch: TOO_MUCH.includes(status),
    isRateLimit: status === TOO_MANY_REQUESTS,
    retryAfterMs: headers && waitIn(headers),
  });
}

/** Retry-After is in seconds, or a date (RFC 9110, 10.2.3). The `openai` client prefers retry-after-ms to it. */
function waitIn(headers: Headers): number {
  const after = headers.get('retry-after') ?? '';
  const standard = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number(headers.get('retry-after-ms')) || standard || 0;
}
