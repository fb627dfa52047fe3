// `npm run dev`: the hub from its source, restarted on a change, and the console on Angular's server in front of it.
// Its flags are those of `toolway start`.
import { parseArgs } from 'node:util';
import concurrently from 'concurrently';

const { values } = parseArgs({ options: { port: { type: 'string' } }, strict: false });
// Set here, so that a config file cannot move the hub away from where the proxy looks for it.
const port = String(values.port ?? (process.env.PORT || 3000));
const env = { PORT: port, HOST: '127.0.0.1', BASE_PATH: '/' };

const hub =
  'node --watch --watch-preserve-output --import ./test/support/source-hooks.mjs apps/cli/src/main.ts start {@}';
const { result } = concurrently(
  [
    { name: 'hub', command: hub, env },
    // Angular would take PORT for its own.
    { name: 'console', command: 'ng serve', env: { PORT: undefined, TOOLWAY_DEV_HUB_PORT: port } },
  ],
  { additionalArguments: process.argv.slice(2), killOthersOn: ['failure', 'success'] },
);
await result.catch(() => (process.exitCode = 1));
