import { parse } from 'csv-parse/sync';
import { startApiHub } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  command,
  dialog,
  downloaded,
  field,
  fill,
  gone,
  holds,
  openConsole,
  row,
  sees,
} from '../support/browser.ts';
import { call, fixture, stopHubs } from '../support/hub.ts';

let hub, client;
beforeAll(async () => {
  hub = await startApiHub({ users: ['ann', 'bo'], config: { mcpServers: { one: fixture() } } });
  await hub.admin.patch('settings', { 'calls.storePayloads': true });
  await hub.ready();
  client = await hub.client();
});
afterAll(stopHubs);

const open = (path: string) => openConsole(hub, { as: 'root', path });

test('calls arrive live, are filtered by the URL, shown in full and exported', async () => {
  const page = await open('/calls');
  await sees(page.getByText('No calls yet'));
  await call(client, 'one-echo', { text: 'the argument' });
  await call(client, 'one-reply', { result: { isError: true, content: [{ type: 'text', text: 'no' }] } });
  await sees(row(page, 'one/reply').getByText('Tool error'));

  await button(page, 'one/echo').click();
  await sees(dialog(page).getByRole('group', { name: 'Request' }).getByText('the argument'));
  await page.reload();
  await sees(dialog(page).getByRole('group', { name: 'Request' }).getByText('the argument'));
  await answer(page, 'echo', 'Close');
  await page.waitForURL(`${hub.url}/calls`);

  await choose(page, 'Outcome', 'Any failure');
  await choose(page, 'Server', 'one');
  await page.waitForURL(/outcome=failed&server=one/);
  await page.reload();
  await sees(row(page, 'one/reply'));
  await gone(row(page, 'one/echo'));

  await button(page, 'Export').click();
  const csv = await downloaded(page, () => page.getByRole('menuitem', { name: 'CSV' }).click());
  expect(parse(csv, { columns: true, bom: true })).toMatchObject([{ name: 'reply', outcome: 'tool_error' }]);
});

test('two owners’ keys of one name are told apart, also once they are revoked', async () => {
  const keys = {};
  for (const [owner, tool] of [
    ['ann', 'one-pid'],
    ['bo', 'one-env'],
  ]) {
    await hub.admin.patch(`users/${owner}`, { grant: { all: true } });
    keys[owner] = await hub.admin.post('keys', { name: 'laptop', owner, grant: { all: true } });
    await hub.callWith(keys[owner].token, tool);
  }
  const page = await open('/calls');
  await sees(row(page, 'one/pid'));
  await choose(page, 'Key', 'laptop bo');
  await gone(row(page, 'one/pid'));
  await sees(row(page, 'one/env'));

  await hub.admin.delete(`keys/${keys.bo.id}`);
  await page.reload();
  await holds(field(page, 'Key'), 'laptop (bo)');
});

test('the audit names who has joined a team', async () => {
  await hub.admin.post('teams', { name: 'staff', members: ['ann'] });
  await hub.admin.patch('teams/staff', { members: ['ann', 'bo'], grant: { servers: ['one'] } });
  const page = await open('/audit?action=team');
  await button(page, 'Team changed').click();
  await sees(row(dialog(page), 'memberIds').getByText('[…, "bo"]'));
  await sees(row(dialog(page), 'grant.serverIds').getByText('["one"]'));
});

test('the audit shows a change as it happens, with before and after', async () => {
  const page = await open('/audit?action=server&actor=root');
  await sees(page.getByText('Nothing matches'));
  await hub.admin.patch('servers/one', { description: 'newly described' });
  await button(page, 'Server changed').click();
  await sees(row(dialog(page), 'description'));
  expect(await dialog(page).getByRole('cell').allInnerTexts()).toEqual(['description', '""', '"newly described"']);
});

test("the hub's log is live, and is searched and saved", async () => {
  const page = await open('/log');
  await sees(page.getByRole('log'));
  await hub.admin.post('servers', { name: 'latecomer', connection: { type: 'stdio', command: 'not-installed' } });
  await fill(page, { 'Search the log': 'latecomer' });
  await sees(page.getByRole('log').getByText('latecomer'));
  await gone(page.getByRole('log').locator('.line').filter({ hasNotText: 'latecomer' }));
  expect(await downloaded(page, () => button(page, 'Download').click())).toContain('latecomer');
});

test("a connected client's session is ended from the overview", async () => {
  const page = await open('/overview');
  await command(page, 'test 1', 'End the session');
  await answer(page, 'End the session of test 1?', 'End the session');
  await sees(page.getByText('No client is connected'));
  await expect(client.listTools()).rejects.toThrow();
});
