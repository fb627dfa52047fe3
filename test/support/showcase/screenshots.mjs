// Writes the README's pictures of the console. With `--all FOLDER`, every view instead, in both themes and widths.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { eventually } from '../browser-waits.ts';
import { contextFor } from '../browser-context.ts';
import { launch } from '../chromium.ts';
import prepareEmptyCluster from '../global-setup.ts';
import { stopHubs } from '../hub.ts';
import { addCatalog } from './catalog.ts';
import { addIdentity } from './identity.ts';
import { startShowcase } from './showcase.ts';
import { show, VIEWS } from './views.ts';

const FOR_README = { overview: 'light', search: 'dark', 'edit-group': 'light' };
const INDEX_PATIENCE_MS = 600_000;

const { values } = parseArgs({
  options: { all: { type: 'string' }, only: { type: 'string', default: '' }, locale: { type: 'string' } },
});

async function shootForReadme(browser, hub) {
  for (const [name, colorScheme] of Object.entries(FOR_README)) {
    const page = await (await contextFor(browser, hub, { as: 'admin', colorScheme })).newPage();
    await show(
      page,
      VIEWS.find((view) => view.name === name),
    );
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `docs/images/${name}.png` });
  }
}

async function shootAll(browser, hub, look) {
  const page = await (await contextFor(browser, hub, { ...look, as: 'admin', locale: values.locale })).newPage();
  for (const view of VIEWS) {
    if (!new RegExp(values.only).test(view.name)) continue;
    await show(page, view);
    const fullPage = (await page.getByRole('dialog').count()) === 0;
    await page.screenshot({ path: join(values.all, `${view.name}.${look.width}.${look.colorScheme}.png`), fullPage });
  }
}

await prepareEmptyCluster();
const browser = await launch();
let additions = [];
try {
  const { HF_ENDPOINT, TOOLWAY_EMBEDDING_MODEL } = process.env;
  const variables = { HF_ENDPOINT, TOOLWAY_EMBEDDING_MODEL, TOOLWAY_EMBEDDINGS: 'local' };
  const hub = await startShowcase({ calls: 6000, variables });
  await eventually(async () => {
    const { state, detail } = (await hub.admin.get('status')).index;
    if (state !== 'ready') throw new Error(`The search index is ${state}. ${detail ?? ''}`);
  }, INDEX_PATIENCE_MS);
  if (values.all) additions = [await addIdentity(hub), await addCatalog(hub)];
  else await shootForReadme(browser, hub);
  for (const width of values.all ? [1280, 375] : []) {
    await Promise.all(['light', 'dark'].map((colorScheme) => shootAll(browser, hub, { width, colorScheme })));
  }
} finally {
  await browser.close();
  await stopHubs();
  await Promise.all(additions.map(({ close }) => close()));
}
