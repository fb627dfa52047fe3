import { startApiHub } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  command,
  copied,
  dialog,
  eventually,
  fill,
  gone,
  heading,
  link,
  openConsole,
  radio,
  sees,
  toggle,
} from '../support/browser.ts';
import { bearer, call, fixture, namesOf, offering, stopHubs } from '../support/hub.ts';

const reading = (name: string) => ({ name, annotations: { readOnlyHint: true } });
const FILE_ISSUE = { name: 'create_issue', description: 'Opens a new issue in a repository' };

let hub;
beforeAll(async () => {
  const mcpServers = {
    wiki: offering('get_page', 'get_secret', 'put_page'),
    sales: { ...offering(reading('list'), 'export', 'drop'), tags: { team: 'data' } },
    many: fixture('--tools', '45', '--only-extra'),
    staging: offering(FILE_ISSUE),
    tracker: offering(FILE_ISSUE),
  };
  const groups = [{ name: 'issues', servers: ['staging', 'tracker'] }];
  hub = await startApiHub({ config: { mcpServers, groups } });
  await hub.ready();
});
afterAll(stopHubs);

test('a group is made of patterns and a rule, and follows an admin’s word on what is read-only', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/groups/new' });
  const reaches = (count: number) =>
    sees(page.getByRole('group', { name: 'Tools within reach' }).getByText(String(count), { exact: true }));
  await fill(page, { Name: 'readers' });
  await choose(page, 'Add a server', 'wiki');
  await radio(page, 'Only those ticked').click();
  await fill(page, { 'Also tools that fit these patterns': 'get_', 'Except these tools': '*secret' });
  await button(page, 'Save').click();
  await sees(page.getByText('Each pattern needs a *.'));
  await fill(page, { 'Also tools that fit these patterns': 'get_*' });
  await sees(page.getByText('Left out'));
  await reaches(1);

  await button(page, 'Add a rule').click();
  const rule = page.getByRole('group', { name: 'Rule 1' });
  await fill(rule, { Name: 'team', Value: 'data' });
  await toggle(rule, 'Read-only tools only').click();
  await gone(button(rule, 'many'));
  await button(rule, 'sales').click();
  await sees(rule.getByText('1 of the 3 tools of sales: list'));
  await reaches(2);
  await button(page, 'Save').click();
  await sees(page.getByText('Servers with team=data'));
  const { token } = await hub.admin.post('keys', { name: 'reader', grant: { groups: ['readers'] } });
  const client = await hub.connect('/mcp/readers', bearer(token));
  expect((await namesOf(client)).sort()).toEqual(['sales-list', 'wiki-get_page']);

  const { members, rules } = await hub.admin.get('groups/readers');
  await link(page, 'Edit').click();
  await fill(page, { Description: 'Look only' });
  await button(page, 'Save').click();
  await sees(heading(page, 'readers'));
  expect(await hub.admin.get('groups/readers')).toMatchObject({ description: 'Look only', members, rules });

  await page.goto('servers/sales/tools');
  await command(page, 'export', 'Say whether it is read-only');
  await choose(dialog(page), 'Is it read-only?', 'Read-only');
  await button(dialog(page), 'Save').click();
  await answer(page, 'This changes who can use what', 'Save the change');
  await sees(page.getByText('Read-only, by an admin'));
  expect(await namesOf(client)).toContain('sales-export');

  const chinese = await openConsole(hub, {
    as: 'root',
    locale: 'zh-CN',
    path: '/view-as?user=root&endpoint=/mcp/readers',
  });
  await chinese.getByRole('combobox', { name: /^为什么可以/ }).fill('drop');
  await chinese.getByRole('option', { name: 'sales-drop' }).click();
  await sees(chinese.getByText('分组的规则 1 仅包含只读工具。'));
});

test('an endpoint is held against a client, and its remedy works', async () => {
  await call(await hub.client(), 'tracker-create_issue');
  const page = await openConsole(hub, { as: 'root', path: '/endpoints' });
  await link(page, 'Check the fit: /mcp').click();
  await choose(page, 'Client', 'Cursor');
  await sees(page.getByText('It does not fit Cursor: 1 check failed.'));
  await sees(page.getByRole('listitem').filter({ hasText: '53 tools, of 40 at most' }).getByText('$smart address'));
  await radio(page, 'Its $smart address').click();
  await sees(page.getByText('It fits Cursor.'));
  await fill(page, { 'Tokens that the list may take': '10' });
  await sees(page.getByText('of 10 at most'));

  await choose(page, 'Endpoint', '/mcp/issues');
  const namesIn = (list: string) => page.locator(`${list} a`).allInnerTexts();
  await eventually(async () =>
    expect((await namesIn('tw-lookalike-list')).sort()).toEqual(['staging-create_issue', 'tracker-create_issue']),
  );
  await radio(page, 'Unused tools').click();
  await eventually(async () => expect(await namesIn('tw-unused-list')).toEqual(['staging-create_issue']));
});

test('the OpenAPI address of an endpoint gives its tools, in either mode', async () => {
  const { token } = await hub.admin.post('keys', { name: 'script', grant: { all: true } });
  const page = await openConsole(hub, { as: 'root', path: '/groups/issues' });
  async function operations() {
    const response = await fetch(await copied(page, 'OpenAPI address'), { headers: bearer(token) });
    return Object.keys((await response.json()).paths).join();
  }
  expect(await operations()).toContain('tracker-create_issue');
  await radio(page, 'Smart routing').click();
  await eventually(async () => expect(await operations()).toContain('search_tools'));
});
