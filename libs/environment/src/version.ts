import { createRequire } from 'node:module';

// The package finds its own manifest by name, from the source and from the build alike.
export const { version: VERSION } = createRequire(import.meta.url)('toolway/package.json') as { version: string };
