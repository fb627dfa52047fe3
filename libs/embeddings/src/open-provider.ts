import type { Environment, OutboundHttp } from '@toolway/environment';
import type { EmbeddingProvider } from './embedding-provider.ts';
import { locateModel } from './local/locate-model.ts';
import { openLocalProvider } from './local/local-provider.ts';
import type { ProviderChoice } from './provider-choice.ts';

export interface Opening {
  readonly environment: Environment;
  readonly http: OutboundHttp;
  /** Ends the opening, and later the provider. */
  readonly signal: AbortSignal;
  readonly onDownload: (bytes: number, totalBytes: number) => void;
}

export async function openProvider(choice: ProviderChoice, opening: Opening): Promise<EmbeddingProvider> {
  if (choice.kind === 'local') return openLocalProvider(await locateModel(choice.model, opening), opening.signal);
  // The client is hundreds of modules, which most hubs never need.
  const { openServiceProvider } = await import('./openai/service-provider.ts');
  return openServiceProvider(choice, opening.http);
}
