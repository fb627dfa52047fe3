import { EmbeddingError, type EmbeddingProvider, type TextKind } from '../embedding-provider.ts';
import { ModelThread } from './model-thread.ts';

/** Small, since a batch is stored only when it is whole. */
const BATCH_SIZE = 16;

/** Runs the model in a folder until the signal aborts. */
export async function openLocalProvider(folder: string, lifetime: AbortSignal): Promise<EmbeddingProvider> {
  let thread = new ModelThread(folder, lifetime);
  const failure = (message: string, cause: unknown) =>
    new EmbeddingError(message, { cause: new Error(folder, { cause }) });
  const fingerprint = await thread.loaded.catch((cause: unknown) => {
    throw failure('The embedding model cannot be loaded', cause);
  });

  const waiting: Record<TextKind, (() => void)[]> = { query: [], document: [] };
  let isBusy = false;

  /** A query waits for the text in hand, and for no other document. */
  async function embedInTurn(text: string, kind: TextKind, signal: AbortSignal): Promise<Float32Array> {
    if (isBusy) await new Promise<void>((resolve) => waiting[kind].push(resolve));
    isBusy = true;
    try {
      signal.throwIfAborted();
      if (thread.hasEnded) thread = new ModelThread(folder, lifetime);
      if ((await thread.loaded) !== fingerprint) throw new Error('its files have changed; restart the hub');
      return await thread.embed({ text, kind });
    } catch (cause) {
      throw failure('The embedding model failed', cause);
    } finally {
      const next = waiting.query.shift() ?? waiting.document.shift();
      isBusy = next !== undefined;
      next?.();
    }
  }

  return {
    id: `local:${fingerprint}`,
    batchSize: BATCH_SIZE,
    async embed(texts, kind, signal) {
      const vectors: Float32Array[] = [];
      for (const text of texts) vectors.push(await embedInTurn(text, kind, signal));
      return vectors;
    },
  };
}
