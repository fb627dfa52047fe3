import {
  answer,
  button,
  command,
  copied,
  dialog,
  field,
  fill,
  gone,
  heading,
  link,
  loaded,
  notified,
  openConsole,
  row,
  sees,
  tab,
} from '../support/browser.ts';
import { bearer, namesOf, stopHubs } from '../support/hub.ts';
import { startShowcase } from '../support/showcase/showcase.ts';

const OWN = ['Tools', 'Endpoints', 'Keys', 'Authorized clients', 'API tokens'];
const WATCHING = [...OWN, 'Overview', 'Servers', 'Review', 'Groups', 'Calls', 'Settings'];
const AUDITING = ['Users', 'Teams', 'View as', 'Audit'];
const PAGES = {
  admin: [...WATCHING, ...AUDITING, 'My connections', 'Hub log'],
  operator: [...WATCHING, 'My connections', 'Hub log'],
  auditor: [...WATCHING, ...AUDITING],
  member: [...OWN, 'My connections'],
};

let hub;
beforeAll(async () => {
  hub = await startShowcase();
});
afterAll(stopHubs);

/** A page that must ask the hub for nothing that its role is refused. */
async function open(as: string, path = '/') {
  const page = await openConsole(hub, { as, path });
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));
  await loaded(page);
  return page;
}
const refused = [];
afterEach(() => expect(refused.splice(0)).toEqual([]));

test.each(Object.keys(PAGES))('each page that the role %s is offered loads', async (role) => {
  const page = await open(role);
  const navigation = page.getByRole('navigation', { name: 'Main navigation' });
  expect((await navigation.locator('a .grow').allInnerTexts()).sort()).toEqual(PAGES[role].toSorted());
  for (const name of PAGES[role]) {
    await link(navigation, new RegExp(`^${name}`)).click();
    await sees(heading(page, name));
    await loaded(page);
    expect(await page.getByRole('alert').allInnerTexts()).toEqual([]);
  }
});

test('an operator restarts a server and reads its log, and edits nothing', async () => {
  const page = await open('operator', '/servers/calendar');
  await button(page, 'Restart').click();
  await notified(page, 'calendar is being restarted.');
  await tab(page, 'Logs').click();
  await sees(page.getByRole('log'));
  await gone(link(page, 'Edit'));

  await page.goto('servers/calendar/edit');
  await sees(heading(page, 'Not for your role'));
  expect(page.url()).toBe(`${hub.url}/servers/calendar/edit`);
});

test('an auditor reads, and is offered no change and no call', async () => {
  const page = await open('auditor', '/servers/wiki/tools');
  expect(await page.getByRole('switch', { name: 'Offer read_page' }).isDisabled()).toBe(true);
  expect(await page.locator('tw-page-header').getByRole('button').count()).toBe(0);

  await link(page, 'Keys').click();
  await button(page, 'Actions for help-desk').click();
  await sees(page.getByRole('menuitem'));
  expect(await page.getByRole('menuitem').allInnerTexts()).toEqual(['See what it reaches', 'See its calls']);

  await page.goto('groups/support');
  await sees(page.getByRole('group', { name: 'Tools within reach' }));
  await page.goto('tools/playground?name=wiki-read_page');
  await sees(page.getByText('Your role may not make calls.'));
  await page.goto('settings');
  expect(await field(page, 'Separator in tool names').isDisabled()).toBe(true);
  await gone(button(page, 'Save'));
});

test('a member sees their own endpoints and keys, and makes a key', async () => {
  const page = await open('member');
  await sees(row(page, '/mcp/support'));
  expect(await page.locator('main').innerText()).not.toMatch(/engineering|warehouse/);
  await link(page, 'Check the fit: /mcp/support').click();
  await sees(page.getByText('The client gets 4 tools'));
  expect(await page.getByText('Unused tools').count()).toBe(0);

  await link(page, 'Keys').click();
  await sees(row(page, 'help-desk'));
  expect(await page.locator('tbody tr').count()).toBe(1);
  await button(page, 'New key').click();
  await fill(dialog(page), { Name: 'laptop' });
  await answer(page, 'New key', 'Create');
  const client = await hub.connect('/mcp', bearer(await copied(dialog(page), 'Key')));
  expect(await namesOf(client)).toHaveLength(4);
  await answer(page, 'The key laptop is ready', 'Done');

  await command(page, 'laptop', 'Edit');
  await fill(dialog(page), { Name: 'desktop' });
  await answer(page, 'Edit laptop', 'Save');
  await command(page, 'desktop', 'Revoke');
  await answer(page, 'Revoke desktop?', 'Revoke');
  await gone(row(page, 'desktop'));
});

test('a new role shows at once', async () => {
  const page = await open('operator', '/servers');
  await hub.admin.patch('users/operator', { role: 'auditor' });
  await sees(link(page, 'Audit'));
  await gone(link(page, 'Hub log'));
});
