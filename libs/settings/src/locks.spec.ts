import { Environment } from '@toolway/environment';
import { locksOn } from './locks.ts';
import { DEFAULT_SETTINGS } from './settings.schema.ts';

test.each([
  ['local', 'azure_openai', 'local'],
  ['openai', 'local', 'openai'],
  ['openai', 'azure_openai', 'azure_openai'],
] as const)('TOOLWAY_EMBEDDINGS=%s turns the provider %s on, as %s', (TOOLWAY_EMBEDDINGS, stored, inForce) => {
  const settings = { ...DEFAULT_SETTINGS, 'smartRouting.enabled': false, 'smartRouting.embeddingProvider': stored };
  expect(locksOn(settings, new Environment({}, { TOOLWAY_EMBEDDINGS })).inForce).toMatchObject({
    'smartRouting.enabled': true,
    'smartRouting.embeddingProvider': inForce,
  });
});
