// `npm run dev`: the hub from its source, restarted on a change, and the console on Angular's server in front of it.
// Its flags are those of `toolway start`.
import { parseArgs } from 'node:util';
import concurrently from 'concurrently';

const CONSOLE_PORT = 4200;

const { values } = parseArgs({ options: { port: { type: 'string', short: 'p' } }, strict: false });
// Set here, so that a config file cannot move the hub away from where the proxy looks for it.
const port = String(values.port ?? (process.env.PORT || 3000));
const env = {
  PORT: port,
  HOST: '127.0.0.1',
  BASE_PATH: '/',
  TOOLWAY_DEV_CONSOLE_URL: `http://localhost:${CONSOLE_PORT}/`,
};

const hub =
  'node --watch --watch-preserve-output --import ./test/support/source-hooks.mjs apps/cli/src/main.ts start {@}';
const { result } = concurrently(
  [
    { name: 'hub', command: hub, env },
    // Angular would take PORT for its own.
    {
      name: 'console',
      command: `ng serve --port ${CONSOLE_PORT}`,
      env: { PORT: undefined, TOOLWAY_DEV_HUB_PORT: port },
    },
  ],
  { additionalArguments: process.argv.slice(2), killOthersOn: ['failure', 'success'] },
);
await result.catch(() => (process.exitCode = 1));
