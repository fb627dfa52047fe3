// `npm start`: `toolway start`, with an example config for someone who has none.
import { constants, copyFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const PARENT_CHECK_MS = 250;
const parent = process.ppid;

/** @param {string} path */
const built = (path) => import(new URL(`../dist/${path}`, import.meta.url).href);

const { values } = parseArgs({ options: { config: { type: 'string' } }, strict: false });
const { locateConfigFile } = await built('libs/config-files/src/locate-config-file.js');
const { Environment } = await built('libs/environment/src/environment.js');

try {
  if (!values.help && !(await locateConfigFile(new Environment({ config: values.config }, process.env)))) {
    copyFileSync('mcp_settings.example.json', 'mcp_settings.json', constants.COPYFILE_EXCL);
    console.log('There was no config file, so the example was copied to mcp_settings.json. Add your servers there.\n');
  }
} catch {
  // The command reports a bad variable itself, and runs without a config file where none can be written.
}

// npm hands a signal to the shell that runs this script, and dash dies of it without passing it on.
if (process.env.npm_lifecycle_event === 'start') {
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    process.kill(process.pid, 'SIGTERM');
  }, PARENT_CHECK_MS).unref();
}

process.argv.splice(2, 0, 'start');
await built('apps/cli/src/main.js');
