import { act, addHubOptions, define, type Family } from '../define.ts';
import { connect, type HubOptions } from '../hub/connect.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { wholeNumber } from '../input/values.ts';
import { openInBrowser } from '../output/browser.ts';
import { print } from '../output/terminal.ts';

const ANSWER_MS = 10_000;

type Options = HubOptions & { port?: number; host?: string; open: boolean };

/** MCP-Hub-Lite's flags name the address to open. What they leave out is the local hub's. */
async function hubFor(options: Options): Promise<HubClient> {
  const { host, port } = options;
  if (host === undefined && port === undefined) return connect(options);
  const url = new URL((await connect(options).catch(() => undefined))?.url ?? 'http://127.0.0.1:3000');
  if (host !== undefined) url.hostname = /^[\da-f]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : host;
  if (port !== undefined) url.port = String(port);
  return connect({ url: url.href });
}

/** A hub that was built without its console has the page of its API. */
async function pageOf(hub: HubClient): Promise<string> {
  const signal = AbortSignal.timeout(ANSWER_MS);
  await hub.text({ path: '/health', signal });
  return hub.text({ path: '/', headers: { accept: 'text/html' }, signal }).then(
    () => `${hub.url}/`,
    () => `${hub.url}/api/docs`,
  );
}

async function openPage(options: Options): Promise<void> {
  const page = await pageOf(await hubFor(options));
  print(page);
  if (options.open) await openInBrowser(page);
}

export const ui: Family = (program) => {
  const command = define(program, 'ui', 'open the hub in a browser', ['ui', 'ui --no-open'])
    .helpOption('--help', 'show this help')
    .option('-p, --port <number>', "another port than the running hub's", wholeNumber(1, 65_535))
    .option('-h, --host <address>', "another host than the running hub's")
    .option('--no-open', 'only print the address');
  addHubOptions(command).action(act(openPage));
};
