// Writes the console's API client from docs/openapi.json.
import { createClient } from '@hey-api/openapi-ts';
import { isStale, markBuilt } from './parts.mjs';

// Writing empties the folder first, which would break a linter or a build that is reading it.
if (isStale('client')) {
  await createClient({
    input: './docs/openapi.json',
    output: 'admin-ui/src/api',
    logs: { level: 'silent', file: false },
    plugins: [
      { name: '@hey-api/client-fetch', throwOnError: true },
      '@hey-api/typescript',
      { name: '@hey-api/sdk', responseStyle: 'data' },
    ],
  });
  markBuilt('client');
}
