import { startApiHub } from '../support/api.ts';
import { button, expectNoOverflow, link, openConsole, sees } from '../support/browser.ts';
import { call, fixture, offering, stopHubs } from '../support/hub.ts';

const MARKUP = `<img src=x class=planted><b class=planted>{{ 1 + 1 }}</b>${'w'.repeat(60)}`;
const ODD_NAME = '天气 50% (a+b)&c';

let hub;
beforeAll(async () => {
  const tool = {
    name: 'odd',
    description: MARKUP,
    inputSchema: { type: 'object', properties: { [MARKUP]: { type: 'string' } } },
  };
  const mcpServers = { [ODD_NAME]: { ...offering(tool), description: MARKUP }, one: fixture() };
  hub = await startApiHub({ config: { mcpServers } });
  await hub.ready();
  await hub.admin.post('groups', { name: 'all', description: MARKUP, members: [{ server: ODD_NAME }] });
  await hub.admin.post('teams', { name: 'team', description: MARKUP });
  await call(await hub.client(), 'one-stderr', { text: MARKUP });
});
afterAll(stopHubs);

async function expectAsText(page) {
  await sees(page.getByText(MARKUP));
  expect(await page.locator('.planted').count()).toBe(0);
  await expectNoOverflow(page);
}

test('what servers and users write stays text, and within a narrow page', async () => {
  const page = await openConsole(hub, { as: 'root', width: 375 });
  const paths = [
    'servers',
    'servers/one/logs',
    'groups',
    'groups/all',
    'teams',
    'endpoints',
    'tools?q=odd',
    'tools/search?q=odd',
  ];
  for (const path of paths) {
    await page.goto(path);
    await expectAsText(page);
  }
  await link(page, /odd/).click();
  await sees(button(page, 'Call'));
  await expectAsText(page);

  await page.goto('tools/playground?name=one-echo');
  await page.getByRole('textbox', { name: 'text' }).fill(MARKUP);
  await button(page, 'Call').click();
  await expectAsText(page);
});

test('a name with signs of a URL is linked, and survives a reload', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/groups/all' });
  await link(page, ODD_NAME).click();
  await sees(page.getByRole('heading', { name: ODD_NAME }));
  await page.reload();
  await sees(page.getByRole('heading', { name: ODD_NAME }));
});
