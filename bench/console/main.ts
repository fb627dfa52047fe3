// What the console's lists take on a hub with 500 servers and 10,000 tools, against one with a fifth of each.
import type { Browser, Page } from 'playwright-core';
import { launch } from '../../test/support/chromium.ts';
import { ADMIN, startLargeHub, type LargeHub } from '../admin-api/large-hub.ts';
import { median } from '../relay/measures.ts';
import { report } from '../relay/report.ts';

const [SMALL, LARGE, WARM_UPS, ROUNDS, TARGET] = [100, 500, 2, 9, 2];

const shows = (page: Page, text: RegExp): Promise<void> => page.getByText(text).first().waitFor();
const go = (page: Page, name: string): Promise<void> => page.locator(`nav a[href="/${name}"]`).click();

/** Each begins where the one before it ends. */
const STEPS: Record<string, (page: Page) => Promise<void>> = {
  'Opening the servers': (page) => go(page, 'servers').then(() => shows(page, /^server0$/)),
  'Opening the tools': (page) => go(page, 'tools').then(() => shows(page, /^server0-tool_0$/)),
  'Turning a page': (page) =>
    page
      .locator('[aria-label="Next page"]')
      .click()
      .then(() => shows(page, /^51–100 of/)),
  'Filtering the tools': (page) =>
    page
      .locator('[type=search]')
      .fill('server99-')
      .then(() => shows(page, /^server99-tool_0$/)),
  'Opening the endpoints': (page) => go(page, 'endpoints').then(() => shows(page, /^\/mcp\/server0$/)),
  'Opening the overview': (page) => go(page, 'overview').then(() => shows(page, /^All is well/)),
};

interface Cost {
  /** Of the page's main thread. */
  busyMs: number;
  waitMs: number;
}

/** Gives what goes through all steps once. */
async function visit(browser: Browser, hub: LargeHub): Promise<() => Promise<Cost[]>> {
  const page = await browser.newPage({ locale: 'en-US' });
  await page.goto(`${hub.url}/overview`);
  await page.getByLabel('Username').fill(ADMIN.username);
  await page.getByLabel('Password').fill(ADMIN.password);
  await page.keyboard.press('Enter');
  await shows(page, /^All is well/);
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  const busyMs = async (): Promise<number> =>
    1000 *
    ((await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')?.value ?? NaN);

  return async () => {
    const costs: Cost[] = [];
    for (const step of Object.values(STEPS)) {
      const [busyBefore, began] = [await busyMs(), performance.now()];
      await step(page);
      costs.push({ waitMs: performance.now() - began, busyMs: (await busyMs()) - busyBefore });
    }
    return costs;
  };
}

await using cleanUps = new AsyncDisposableStack();
const browser = cleanUps.adopt(await launch(), (one) => one.close());
const hubs = [];
for (const size of [SMALL, LARGE]) hubs.push(cleanUps.adopt(await startLargeHub(size), (hub) => hub.stop()));
const visits = await Promise.all(
  hubs.map(async (hub) => ({ round: await visit(browser, hub), costs: [] as Cost[][] })),
);
for (let round = 0; round < WARM_UPS + ROUNDS; round++) for (const one of visits) one.costs.push(await one.round());

for (const [at, label] of Object.keys(STEPS).entries()) {
  const mediansOf = (part: keyof Cost): number[] =>
    visits.map(({ costs }) => Math.round(median(costs.slice(WARM_UPS).map((steps) => steps[at]?.[part] ?? NaN))));
  const [[smallBusy = NaN, largeBusy = NaN], [smallWait, largeWait]] = [mediansOf('busyMs'), mediansOf('waitMs')];
  const detail = `(${largeBusy} ms against ${smallBusy}; shown after ${largeWait} ms against ${smallWait})`;
  report(`${label}, × of a small hub`, largeBusy / smallBusy, TARGET, detail);
}
