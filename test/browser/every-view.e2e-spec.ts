import { expectAccessible, expectNoOverflow, openConsole } from '../support/browser.ts';
import { stopHubs } from '../support/hub.ts';
import { addCatalog } from '../support/showcase/catalog.ts';
import { addIdentity } from '../support/showcase/identity.ts';
import { startShowcase } from '../support/showcase/showcase.ts';
import { show, VIEWS } from '../support/showcase/views.ts';

let hub, page, identity, catalog;
beforeAll(async () => {
  hub = await startShowcase();
  identity = await addIdentity(hub);
  catalog = await addCatalog(hub);
  page = await openConsole(hub, { as: 'admin' });
});
afterAll(async () => {
  await stopHubs();
  await identity?.close();
  await catalog?.close();
});

test.each(VIEWS)('$name is accessible, wide and light as well as narrow and dark', async (view) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.emulateMedia({ colorScheme: 'light' });
  await show(page, view);
  await expectAccessible(page);
  await expectNoOverflow(page);

  await page.setViewportSize({ width: 375, height: 700 });
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.waitForFunction(() => document.documentElement.style.colorScheme === 'dark');
  await expectAccessible(page);
  await expectNoOverflow(page);
});
