import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, type OutboundHttp } from '@toolway/environment';
import { AzureOpenAI, OpenAI } from 'openai';
import { EmbeddingError, type EmbeddingProvider } from '../embedding-provider.ts';
import { OPENAI_URL, type ServiceChoice } from '../provider-choice.ts';
import { failureOf } from './failure.ts';
import { fetchThrough } from './fetch-through.ts';
import { readVectors } from './read-vectors.ts';

const BATCH_SIZE = 32;
const TIMEOUT_MS = 60_000;
/** Without the service's tokenizer, this errs on the short side for English and is about right for Chinese. */
const BYTES_PER_TOKEN = 3;

/** Any service with OpenAI's embeddings API. */
export function openServiceProvider(choice: ServiceChoice, http: OutboundHttp): EmbeddingProvider {
  const { model, baseUrl, azure, dimensions, maxTokens, pauseMs } = choice;
  const client = createClient(choice, http);
  // Some services answer to any name with the one model that they run, so the address is part of the space.
  const source = hash('sha256', JSON.stringify([baseUrl, azure?.deployment, dimensions, maxTokens])).slice(0, 16);
  let nextBatchAt = 0;

  return {
    id: `openai:${model}:${source}`,
    batchSize: BATCH_SIZE,
    async embed(texts, kind, signal) {
      if (kind === 'document') await sleep(Math.max(nextBatchAt - performance.now(), 0), undefined, { signal });
      const body = {
        model,
        input: texts.map((text) => cut(text, (maxTokens || Infinity) * BYTES_PER_TOKEN)),
        encoding_format: choice.encoding,
        ...(dimensions > 0 && { dimensions }),
      };
      let answer: unknown;
      try {
        // The client leaves a listener on the signal that it is given.
        answer = await client.embeddings.create(body, { signal: AbortSignal.any([signal]) });
      } catch (error) {
        throw failureOf(error, choice.key);
      } finally {
        if (kind === 'document') nextBatchAt = performance.now() + pauseMs;
      }
      try {
        return readVectors(answer, texts.length);
      } catch (error) {
        throw new EmbeddingError(`The embedding service's answer is unusable: ${describeError(error)}`);
      }
    },
  };
}

function createClient({ baseUrl, key, azure }: ServiceChoice, http: OutboundHttp): OpenAI {
  if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    const name = azure ? 'smartRouting.azureOpenaiEndpoint' : 'smartRouting.openaiApiBaseUrl';
    throw new EmbeddingError(`The embedding service has no address. Set ${name} to an http(s) address`);
  }
  if (!key && (azure || baseUrl === OPENAI_URL)) {
    throw new EmbeddingError(`The embedding service needs smartRouting.${azure ? 'azureOpenai' : 'openai'}ApiKey`);
  }
  const options = {
    apiKey: key || 'none',
    defaultHeaders: key ? {} : { authorization: null },
    organization: null,
    project: null,
    fetch: fetchThrough(http),
    timeout: TIMEOUT_MS,
    maxRetries: 0,
    logLevel: 'off',
  } as const;
  return azure
    ? new AzureOpenAI({ ...options, ...azure, baseURL: `${baseUrl}/openai` })
    : new OpenAI({ ...options, baseURL: baseUrl });
}

/** The whole characters that fit. Half a surrogate pair, which services refuse, becomes U+FFFD. */
function cut(text: string, bytes: number): string {
  return new TextDecoder().decode(Buffer.from(text).subarray(0, bytes), { stream: true });
}
