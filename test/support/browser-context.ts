import type { Browser, BrowserContext } from 'playwright-core';
import { apiAt, PASSWORD } from './api.ts';
import { PATIENCE_MS } from './browser-waits.ts';

const SIGN_IN_KEY = 'toolway.sign-in';

export interface ConsoleOptions {
  /** The user who is signed in. Nobody, if left out. */
  as?: string;
  password?: string;
  locale?: string;
  width?: number;
  height?: number;
  colorScheme?: 'light' | 'dark';
}

export async function contextFor(
  browser: Browser,
  hub: { url: string },
  { as, password = PASSWORD, locale = 'en-US', width = 1280, height = 800, colorScheme = 'light' }: ConsoleOptions,
): Promise<BrowserContext> {
  const { origin, pathname } = new URL(hub.url);
  const name = SIGN_IN_KEY + pathname.replace(/\/$/, '');
  const signIn = as && (await apiAt(hub.url).post('auth/login', { username: as, password }));
  const origins = signIn ? [{ origin, localStorage: [{ name, value: JSON.stringify(signIn) }] }] : [];
  const context = await browser.newContext({
    baseURL: `${hub.url}/`,
    ignoreHTTPSErrors: true,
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
