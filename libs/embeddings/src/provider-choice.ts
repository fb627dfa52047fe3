import type { Environment } from '@toolway/environment';
import type { Settings } from '@toolway/settings';

const DEFAULT_MODEL = 'ibm-granite/granite-embedding-97m-multilingual-r2';
export const OPENAI_URL = 'https://api.openai.com/v1';

interface LocalChoice {
  readonly kind: 'local';
  /** A name on the model hub, or a folder. */
  readonly model: string;
}

export interface ServiceChoice {
  readonly kind: 'openai';
  readonly model: string;
  readonly baseUrl: string;
  readonly key: string;
  readonly azure?: { readonly apiVersion: string; readonly deployment: string };
  readonly encoding: 'float' | 'base64';
  /** Each of these is 0 when it is not set. */
  readonly dimensions: number;
  readonly maxTokens: number;
  readonly pauseMs: number;
}

export type ProviderChoice = LocalChoice | ServiceChoice;

/** The provider that variables and settings name, or nothing when embeddings are off. Variables win. */
export function chooseProvider(settings: Settings, { embeddings }: Environment): ProviderChoice | undefined {
  const named = settings['smartRouting.embeddingProvider'];
  const service = named === 'azure_openai' ? azureService(settings) : openaiService(settings, embeddings);

  // MCPHub writes OpenAI's address into files that have no key, and a key in the environment may be another program's.
  const isConfigured =
    settings['smartRouting.openaiApiKey'] !== '' ||
    (settings['smartRouting.openaiApiBaseUrl'] !== '' && (service.baseUrl !== OPENAI_URL || service.key !== ''));
  const isService = named === 'auto' ? isConfigured : named !== 'local';
  const kind = embeddings.provider ?? (!settings['smartRouting.enabled'] ? 'off' : isService ? 'openai' : 'local');

  if (kind === 'off') return undefined;
  if (kind === 'local') return { kind, model: embeddings.localModel ?? DEFAULT_MODEL };
  return {
    kind,
    ...service,
    encoding: settings['smartRouting.embeddingEncodingFormat'] === 'base64' ? 'base64' : 'float',
    dimensions: settings['smartRouting.embeddingDimensions'],
    maxTokens: settings['smartRouting.embeddingMaxTokens'],
    pauseMs: settings['smartRouting.basePacingDelayMs'],
  };
}

type Service = Pick<ServiceChoice, 'model' | 'baseUrl' | 'key' | 'azure'>;

const withoutEndSlash = (url: string): string => url.replace(/\/+$/, '');

function openaiService(settings: Settings, variables: Environment['embeddings']): Service {
  return {
    model: variables.openaiModel ?? settings['smartRouting.openaiApiEmbeddingModel'],
    baseUrl: withoutEndSlash(variables.openaiBaseUrl ?? settings['smartRouting.openaiApiBaseUrl']) || OPENAI_URL,
    key: variables.openaiKey ?? settings['smartRouting.openaiApiKey'],
  };
}

function azureService(settings: Settings): Service {
  const model = settings['smartRouting.azureOpenaiEmbeddingModel'];
  return {
    model,
    baseUrl: withoutEndSlash(settings['smartRouting.azureOpenaiEndpoint']),
    key: settings['smartRouting.azureOpenaiApiKey'],
    azure: {
      apiVersion: settings['smartRouting.azureOpenaiApiVersion'],
      deployment: settings['smartRouting.azureOpenaiEmbeddingDeployment'] || model,
    },
  };
}
