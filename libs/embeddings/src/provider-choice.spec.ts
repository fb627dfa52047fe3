import { Environment } from '@toolway/environment';
import { settingsSchema } from '@toolway/settings';
import { chooseProvider } from './provider-choice.ts';

const OPENAI = 'https://api.openai.com/v1';
const OTHER = 'http://127.0.0.1:9/v1';
const LOCAL = { kind: 'local', model: 'ibm-granite/granite-embedding-97m-multilingual-r2' };

function choose(smartRouting, variables) {
  const entries = Object.entries(smartRouting).map(([key, value]) => [`smartRouting.${key}`, value]);
  return chooseProvider(settingsSchema.parse(Object.fromEntries(entries)), new Environment({}, variables));
}

test.each([
  [{}, {}, LOCAL],
  [{}, { OPENAI_API_KEY: 'k', OPENAI_API_BASE_URL: OTHER, EMBEDDING_MODEL: 'm' }, LOCAL],
  [{ openaiApiBaseUrl: OPENAI }, {}, LOCAL],
  [{ openaiApiKey: 'k', embeddingProvider: 'local' }, {}, LOCAL],
  [{ openaiApiKey: 'k', enabled: false }, { TOOLWAY_EMBEDDINGS: 'local' }, LOCAL],
  [{}, { TOOLWAY_EMBEDDING_MODEL: './mine' }, { kind: 'local', model: './mine' }],
  [{ openaiApiKey: 'k' }, {}, { kind: 'openai', baseUrl: OPENAI, key: 'k', model: 'text-embedding-3-small' }],
  [{ openaiApiBaseUrl: `${OTHER}/` }, {}, { kind: 'openai', baseUrl: OTHER, key: '' }],
  [{ openaiApiBaseUrl: OPENAI }, { OPENAI_API_KEY: 'k' }, { kind: 'openai', key: 'k' }],
  [{}, { TOOLWAY_EMBEDDINGS: 'openai', OPENAI_API_KEY: 'k' }, { kind: 'openai', baseUrl: OPENAI, key: 'k' }],
  [
    { openaiApiKey: 'stored', openaiApiBaseUrl: OPENAI, openaiApiEmbeddingModel: 'stored' },
    { OPENAI_API_KEY: 'k', OPENAI_API_BASE_URL: OTHER, EMBEDDING_MODEL: 'm' },
    { kind: 'openai', baseUrl: OTHER, key: 'k', model: 'm' },
  ],
])('%j with %j chooses %j', (settings, variables, expected) => {
  expect(choose(settings, variables)).toMatchObject(expected);
});

test.each([
  [{ enabled: false, openaiApiKey: 'k' }, {}],
  [{ openaiApiKey: 'k' }, { TOOLWAY_EMBEDDINGS: 'off' }],
])('%j with %j chooses none', (settings, variables) => {
  expect(choose(settings, variables)).toBeUndefined();
});
