import type { Environment } from '@toolway/environment';
import type { SettingKey, Settings } from './settings.schema.ts';

/** Only a variable can silence the log. */
export type SettingsInForce = Omit<Settings, 'logging.level'> & {
  readonly 'logging.level': NonNullable<Environment['logLevel']>;
};

export interface Locks {
  /** The variable that overrides each setting. */
  readonly variables: Partial<Record<SettingKey, string>>;
  readonly inForce: SettingsInForce;
}

/** What the environment makes of the stored settings. No flag overrides one. */
export function locksOn(stored: Settings, { logLevel, embeddings }: Environment): Locks {
  const variables: Locks['variables'] = {};
  const inForce: Record<SettingKey, unknown> = { ...stored };
  const lock = <Key extends SettingKey>(key: Key, variable: string, value: SettingsInForce[Key] | undefined): void => {
    if (value === undefined) return;
    variables[key] = variable;
    inForce[key] = value;
  };

  const { provider } = embeddings;
  // The variable's `openai` stands for Azure's service too.
  const isAzure = provider === 'openai' && stored['smartRouting.embeddingProvider'] === 'azure_openai';
  const named = provider === 'off' ? undefined : provider;
  lock('smartRouting.enabled', 'TOOLWAY_EMBEDDINGS', provider && provider !== 'off');
  lock('smartRouting.embeddingProvider', 'TOOLWAY_EMBEDDINGS', isAzure ? 'azure_openai' : named);
  lock('smartRouting.openaiApiBaseUrl', 'OPENAI_API_BASE_URL', embeddings.openaiBaseUrl);
  lock('smartRouting.openaiApiKey', 'OPENAI_API_KEY', embeddings.openaiKey);
  lock('smartRouting.openaiApiEmbeddingModel', 'EMBEDDING_MODEL', embeddings.openaiModel);
  lock('logging.level', 'TOOLWAY_LOG_LEVEL', logLevel);
  return { variables, inForce: inForce as SettingsInForce };
}
