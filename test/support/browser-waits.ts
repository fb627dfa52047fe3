import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';

/** For one step, on a machine that other tests keep busy. */
export const PATIENCE_MS = 45_000;
const RETRY_MS = 100;

async function waitFor(locator: Locator, state: 'attached' | 'detached') {
  try {
    await locator.filter({ visible: true }).first().waitFor({ state });
  } catch (error) {
    const page = locator.page();
    const content = await page
      .locator('body')
      .ariaSnapshot()
      .catch(() => 'nothing');
    throw new Error(`${error.message}\n${page.url()} shows:\n${content}`, { cause: error });
  }
}

/** Waits until at least one match is visible. */
export const sees = (locator: Locator) => waitFor(locator, 'attached');

/** Waits until no match is visible. That holds on a page that is still empty too, so wait for its content first. */
export const gone = (locator: Locator) => waitFor(locator, 'detached');

/** Waits until a page has its heading, and none of its parts is still loading. */
export async function loaded(page: Page): Promise<void> {
  await sees(page.locator('h1'));
  await gone(page.locator('tw-load-state [role=progressbar], [aria-busy=true]'));
}

/** Repeats a check until it passes, and gives its result. When patience ends, it fails as the check last did. */
export async function eventually<T>(check: () => T | Promise<T>, patienceMs = PATIENCE_MS): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** Waits until an input has this value. */
export const holds = (input: Locator, value: string) =>
  eventually(async () => expect(await input.inputValue()).toBe(value));

/** Runs in the page. A notice goes after a few seconds, which a stalled machine could miss. */
export function recordNotices(): void {
  const notices = (globalThis.notices = new Set());
  new MutationObserver(() => notices.add(document.querySelector('simple-snack-bar')?.textContent.trim())).observe(
    document,
    { subtree: true, childList: true, characterData: true },
  );
}

/** Waits until the page has shown this notice. */
export const notified = (page: Page, text: string) =>
  eventually(async () => expect(await page.evaluate(() => [...globalThis.notices])).toContain(text));
