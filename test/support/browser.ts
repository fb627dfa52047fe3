import type { Browser, BrowserContext, Page } from 'playwright-core';
import { contextFor, type ConsoleOptions } from './browser-context.ts';
import { recordNotices } from './browser-waits.ts';
import { launch } from './chromium.ts';

export * from './browser-acts.ts';
export { expectAccessible, expectNoOverflow } from './browser-checks.ts';
export { eventually, gone, holds, loaded, notified, sees } from './browser-waits.ts';

let browser: Promise<Browser> | undefined;
/** Nothing outside a test, so that a page from `beforeAll` lasts for the file. */
let contextsOfTest: BrowserContext[] | undefined;
const faults: string[] = [];

/** What has gone wrong in any page since the last call. Whatever a test leaves here fails it. */
export const takeFaults = () => faults.splice(0);

function expectNoFaults() {
  if (faults.length > 0) throw new Error(`The browser reported:\n${[...new Set(takeFaults())].join('\n')}`);
}

beforeEach(() => {
  contextsOfTest = [];
});
afterEach(async () => {
  await Promise.all((contextsOfTest ?? []).map((context) => context.close()));
  contextsOfTest = undefined;
  expectNoFaults();
});
afterAll(async () => {
  await (await browser)?.close();
  expectNoFaults();
});

async function watchForFaults(context: BrowserContext, origins: string[]) {
  context.on('weberror', (thrown) => faults.push(`Uncaught: ${thrown.error().stack || thrown.error()}`));
  context.on('console', (message) => {
    // The browser says this of every 4xx answer, and the console has to handle those.
    if (message.type() !== 'error' || message.text().startsWith('Failed to load resource')) return;
    faults.push(`console.error: ${message.text()}`);
  });
  context.on('request', (request) => {
    const url = new URL(request.url());
    if (url.protocol !== 'data:' && !origins.includes(url.origin)) faults.push(`Request to another origin: ${url}`);
  });
  await context.addInitScript(() =>
    addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI, sample }) =>
      console.error(`CSP violation of ${effectiveDirective}: ${blockedURI} ${sample}`),
    ),
  );
}

/**
 * The console of a hub from `startApiHub`, in a browser context of its own. It is closed when the test ends.
 * `mayVisit` are the test's other servers to which the browser is sent, such as an identity provider.
 */
export async function openConsole(
  hub: { url: string },
  { path = '/', mayVisit = [], ...options }: ConsoleOptions & { path?: string; mayVisit?: { url: string }[] } = {},
): Promise<Page> {
  browser ??= launch();
  const context = await contextFor(await browser, hub, options);
  contextsOfTest?.push(context);
  await watchForFaults(
    context,
    [hub, ...mayVisit].map(({ url }) => new URL(url).origin),
  );
  await context.addInitScript(recordNotices);
  const page = await context.newPage();
  await page.goto(hub.url + path);
  return page;
}
