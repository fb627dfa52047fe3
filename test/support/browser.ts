import { chromium, type Browser, type BrowserContext, type Page } from 'playwright-core';
import which from 'which';
import { apiAt, PASSWORD } from './api.ts';
import { PATIENCE_MS } from './browser-waits.ts';

export { expectAccessible, expectNoOverflow } from './browser-checks.ts';
export { eventually, gone, sees } from './browser-waits.ts';

const SIGN_IN_KEY = 'toolway.sign-in';
const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
/** No name resolves but the loopback ones, so that a test cannot reach beyond this machine. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];

export interface ConsoleOptions {
  /** The user who is signed in. Nobody, if left out. */
  as?: string;
  password?: string;
  path?: string;
  locale?: string;
  width?: number;
  colorScheme?: 'light' | 'dark';
}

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
  await Promise.all(contextsOfTest.map((context) => context.close()));
  contextsOfTest = undefined;
  expectNoFaults();
});
afterAll(async () => {
  await (await browser)?.close();
  expectNoFaults();
});

async function launch(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM_PATH || PROGRAMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({ executablePath, args: FLAGS });
}

async function watchForFaults(context: BrowserContext, origin: string) {
  context.on('weberror', (thrown) => faults.push(`Uncaught: ${thrown.error().stack || thrown.error()}`));
  context.on('console', (message) => {
    // The browser says this of every 4xx answer, and the console has to handle those.
    if (message.type() !== 'error' || message.text().startsWith('Failed to load resource')) return;
    faults.push(`console.error: ${message.text()}`);
  });
  context.on('request', (request) => {
    const url = new URL(request.url());
    if (url.protocol !== 'data:' && url.origin !== origin) faults.push(`Request to another origin: ${url}`);
  });
  await context.addInitScript(() =>
    addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI, sample }) =>
      console.error(`CSP violation of ${effectiveDirective}: ${blockedURI} ${sample}`),
    ),
  );
}

/** The console of a hub from `startApiHub`, in a browser context of its own. It is closed when the test ends. */
export async function openConsole(
  hub: { url: string },
  { as, password = PASSWORD, path = '/', locale = 'en-US', width = 1280, colorScheme = 'light' }: ConsoleOptions = {},
): Promise<Page> {
  const { origin } = new URL(hub.url);
  const signIn = as && (await apiAt(hub.url).post('auth/login', { username: as, password }));
  const origins = signIn ? [{ origin, localStorage: [{ name: SIGN_IN_KEY, value: JSON.stringify(signIn) }] }] : [];
  browser ??= launch();
  const context = await (
    await browser
  ).newContext({
    baseURL: `${hub.url}/`,
    locale,
    colorScheme,
    viewport: { width, height: 800 },
    timezoneId: 'UTC',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
    storageState: { cookies: [], origins },
  });
  contextsOfTest?.push(context);
  context.setDefaultTimeout(PATIENCE_MS);
  await watchForFaults(context, origin);
  const page = await context.newPage();
  await page.goto(hub.url + path);
  return page;
}
