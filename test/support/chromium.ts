import { chromium, type Browser, type BrowserContext } from 'playwright-core';
import which from 'which';
import { apiAt, PASSWORD } from './api.ts';
import { PATIENCE_MS } from './browser-waits.ts';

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
  locale?: string;
  width?: number;
  height?: number;
  colorScheme?: 'light' | 'dark';
}

export async function launch(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM_PATH || PROGRAMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM_PATH.');
  return chromium.launch({ executablePath, args: FLAGS });
}

export async function contextFor(
  browser: Browser,
  hub: { url: string },
  { as, password = PASSWORD, locale = 'en-US', width = 1280, height = 800, colorScheme = 'light' }: ConsoleOptions,
): Promise<BrowserContext> {
  const { origin } = new URL(hub.url);
  const signIn = as && (await apiAt(hub.url).post('auth/login', { username: as, password }));
  const origins = signIn ? [{ origin, localStorage: [{ name: SIGN_IN_KEY, value: JSON.stringify(signIn) }] }] : [];
  const context = await browser.newContext({
    baseURL: `${hub.url}/`,
    locale,
    colorScheme,
    viewport: { width, height },
    timezoneId: 'UTC',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
    storageState: { cookies: [], origins },
  });
  context.setDefaultTimeout(PATIENCE_MS);
  return context;
}
