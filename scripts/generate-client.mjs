// Writes the console's API client from docs/openapi.json.
import { createClient } from '@hey-api/openapi-ts';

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
