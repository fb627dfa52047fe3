// The last step of a build, by which ready-checkout.mjs knows that it went through.
import { chmodSync } from 'node:fs';
import { markBuilt } from './parts.mjs';

const [, , name = ''] = process.argv;

// `npm link` does this once, and each build writes the file anew.
if (name === 'hub') chmodSync('dist/apps/cli/src/main.js', 0o755);
markBuilt(name);
