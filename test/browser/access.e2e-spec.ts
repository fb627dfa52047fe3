import { apiAt, PASSWORD, startApiHub } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  command,
  copied,
  dialog,
  field,
  fill,
  gone,
  heading,
  link,
  openConsole,
  option,
  row,
  sees,
} from '../support/browser.ts';
import { bearer, call, namesOf, offering, stopHubs } from '../support/hub.ts';

const REVIEW = 'This changes who can use what';
let hub;
beforeAll(async () => {
  hub = await startApiHub({ config: { mcpServers: { wiki: offering('read', 'write'), mail: offering('send') } } });
  await hub.ready();
});
afterAll(stopHubs);

const open = (path: string) => openConsole(hub, { as: 'root', path });
const statusWith = async (key: string) => (await hub.callWith(key, 'mail-send')).status;
const figure = (page, label: string, value: string) =>
  sees(page.getByRole('group', { name: label }).getByText(value, { exact: true }));

test('a group and a key for it are made, used and revoked', async () => {
  const page = await open('/groups');
  await link(page, 'New group').click();
  await fill(page, { Name: 'readers' });
  await choose(page, 'Add a server', 'wiki');
  await figure(page, 'Tools within reach', '2');
  await page.getByRole('checkbox', { name: 'write' }).click();
  await figure(page, 'Tools within reach', '1');
  await button(page, 'Save').click();
  await sees(heading(page, 'readers'));
  expect(await copied(page, 'Address')).toBe(`${hub.url}/mcp/readers`);

  await link(page, 'Make a key for it').click();
  await fill(dialog(page), { Name: 'reader' });
  await choose(dialog(page), 'Expires', 'In 30 days');
  await button(dialog(page), 'Create').click();
  await sees(dialog(page, REVIEW).getByText('wiki/read', { exact: true }));
  await answer(page, REVIEW, 'Create');
  const key = await copied(dialog(page, 'The key reader is ready'), 'Key');
  expect(await copied(dialog(page), 'Snippet')).toContain(`${hub.url}/mcp/readers`);
  await answer(page, 'The key reader is ready', 'Done');
  await sees(row(page, 'reader').getByText('in 30 days'));
  expect(await page.content()).not.toContain(key);

  const client = await hub.connect('/mcp/readers', bearer(key));
  expect(await namesOf(client)).toEqual(['wiki-read']);
  expect(await call(client, 'wiki-read')).toBe('fixture:read');

  await command(page, 'reader', 'See what it reaches');
  await sees(button(page, 'Why? wiki-read'));
  await choose(page, 'Why, or why not? Name any tool', 'mail-send');
  await sees(dialog(page).getByText('A call would be refused.'));
  await sees(
    dialog(page)
      .getByRole('listitem')
      .filter({ hasText: /Access of the key\s*: Failed/ }),
  );
  await answer(page, 'mail-send', 'Close');

  await link(page, 'Keys').click();
  await command(page, 'reader', 'Revoke');
  await sees(dialog(page).getByText('Loses 1 tool'));
  await answer(page, 'Revoke reader?', 'Revoke');
  await gone(row(page, 'reader'));
  expect(await statusWith(key)).toBe(401);
});

test("a group's change shows who gains what, and nothing is saved until it is agreed to", async () => {
  await hub.admin.post('groups', { name: 'agents', members: [{ server: 'wiki' }] });
  const { token } = await hub.admin.post('keys', { name: 'agent', grant: { groups: ['agents'] } });
  const page = await open('/groups/agents/edit');
  await choose(page, 'Mode', 'Smart routing');
  await choose(page, 'Add a server', 'mail');
  await button(page, 'Pin send').click();
  await button(page, 'Save').click();
  await sees(
    dialog(page)
      .getByRole('listitem')
      .filter({ hasText: /Key agent.*Gains 1 tool\s*mail\/send/ }),
  );
  await answer(page, REVIEW, 'Cancel');
  expect((await hub.admin.get('groups/agents')).members).toHaveLength(1);

  await button(page, 'Save').click();
  await answer(page, REVIEW, 'Save the change');
  await sees(heading(page, 'agents'));
  const names = await namesOf(await hub.connect('/mcp/agents', bearer(token)));
  expect(names).toEqual(expect.arrayContaining(['search_tools', 'mail-send']));
  expect(names).not.toContain('wiki-read');
});

test('a key gets a limit, loses it, and is rotated', async () => {
  const { token: old } = await hub.admin.post('keys', { name: 'script', grant: { all: true } });
  const page = await open('/teams');
  await link(page, 'Keys').click();
  for (const limit of ['5', '']) {
    await command(page, 'script', 'Edit');
    await fill(dialog(page), { 'Calls per day': limit });
    await answer(page, 'Edit script', 'Save');
    await (limit ? sees : gone)(row(page, 'script').getByText('5 calls a day'));
  }

  await command(page, 'script', 'Rotate');
  await answer(page, 'Rotate script?', 'Rotate');
  await sees(dialog(page, 'The key script is ready'));
  await page.goBack();
  await sees(page.locator('h1', { hasText: 'Teams' }));
  const fresh = await copied(dialog(page, 'The key script is ready'), 'Key');
  expect([await statusWith(old), await statusWith(fresh)]).toEqual([401, 200]);
});

test('a user gets access through a team, and loses it when disabled', async () => {
  const page = await open('/users');
  await button(page, 'New user').click();
  await fill(dialog(page), { Username: 'tester', Password: PASSWORD, 'Calls per day': '1.5' });
  await button(dialog(page), 'Create').click();
  await sees(field(dialog(page), 'Calls per day').and(page.locator('[aria-invalid=true]:focus')));
  await fill(dialog(page), { 'Calls per day': '' });
  await answer(page, 'New user', 'Create');
  await sees(row(page, 'tester'));

  await link(page, 'Teams').click();
  await button(page, 'New team').click();
  await fill(dialog(page), { Name: 'senders' });
  await choose(dialog(page), 'Members', 'tester');
  await field(dialog(page), 'Servers').fill('ma');
  await sees(option(page, 'mail'));
  await page.keyboard.press('Enter');
  await button(dialog(page), 'Create').click();
  await sees(dialog(page, REVIEW).getByText('User tester'));
  await answer(page, REVIEW, 'Create');
  await sees(row(page, 'senders').getByText('mail'));
  const { token } = await (await hub.signIn('tester')).post('keys', { name: 'own', grant: { all: true } });
  expect(await namesOf(await hub.connect('/mcp', bearer(token)))).toEqual(['mail-send']);

  await link(page, 'Users').click();
  await command(page, 'tester', 'Disable');
  await answer(page, 'Disable tester?', 'Disable');
  await sees(row(page, 'tester').getByText('Disabled'));
  expect(await statusWith(token)).toBe(401);
});

test('the last admin cannot be deleted, and is told why', async () => {
  const page = await open('/users');
  await command(page, 'root', 'Delete');
  await sees(page.getByText('No admin who can sign in would be left.'));
});

test('an API token is made, works, and is revoked', async () => {
  const page = await open('/tokens');
  await sees(page.getByText('No API tokens yet'));
  await button(page, 'New API token').click();
  await fill(dialog(page), { Name: 'monitor' });
  await choose(dialog(page), 'Role', 'Auditor');
  await answer(page, 'New API token', 'Create');
  const script = apiAt(hub.url, await copied(dialog(page), 'API token'));
  await answer(page, 'The API token monitor is ready', 'Done');
  expect((await script.send('GET', 'audit')).status).toBe(200);
  expect((await script.send('DELETE', 'servers/wiki')).status).toBe(403);

  await command(page, 'monitor', 'Revoke');
  await answer(page, 'Revoke monitor?', 'Revoke');
  await sees(page.getByText('No API tokens yet'));
  expect((await script.send('GET', 'audit')).status).toBe(401);
});
