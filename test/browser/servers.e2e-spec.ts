import { startApiHub, stdio } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  command,
  dialog,
  eventually,
  field,
  fill,
  gone,
  heading,
  holds,
  link,
  notified,
  openConsole,
  row,
  sees,
  tab,
  toggle,
} from '../support/browser.ts';
import { call, fixture, namesOf, stopHubs } from '../support/hub.ts';
import { cleanUp, FIXTURE, serve } from '../support/upstreams.ts';

const REVIEW = 'This changes who can use what';

let hub;
beforeAll(async () => {
  hub = await startApiHub({ config: { systemConfig: { servers: { sampleIntervalMs: 1000 } } } });
});
afterAll(() => stopHubs().then(cleanUp));

const open = (path: string) => openConsole(hub, { as: 'root', path });
const stateIs = (page, state: string) => sees(page.locator('tw-page-header').getByText(state, { exact: true }));

async function add(name: string, more = {}, connection = {}) {
  await hub.admin.post('servers', { name, ...stdio(fixture(), connection), ...more });
  await hub.ready(name);
}

test('a failing server is found from the overview, diagnosed and mended', async () => {
  const page = await open('/overview');
  await hub.admin.post('servers', { name: 'broken', ...stdio(fixture('--exit-at-start', '3')) });
  await link(page, /broken · The process exited/).click();
  await sees(page.getByRole('group', { name: 'Last output' }).getByText('fixture: told to exit at start'));
  await sees(page.getByText('What to do'));

  await link(page, 'Edit the definition').click();
  await button(page, 'Test').click();
  await sees(page.getByText('The process exited', { exact: true }));
  await fill(page, { Arguments: FIXTURE });
  await button(page, 'Test').click();
  await sees(page.getByText('It works'));
  await button(page, 'Save').click();

  await stateIs(page, 'Ready');
  await gone(page.getByText('What to do'));
  const pid = await call(await hub.client(), 'broken-pid');
  await sees(page.getByRole('group', { name: 'Instance 0' }).getByText(pid, { exact: true }));
  await sees(page.getByRole('img', { name: /^Memory: [\d.]+ MiB/ }));
  await link(page, 'Overview').click();
  await sees(page.getByText('All is well.'));
});

test('a server that waits for a value shows which, and starts once it is typed', async () => {
  await hub.admin.post('servers', { name: 'waiting', ...stdio(fixture(), { env: { TOKEN: '${input:token}' } }) });
  const page = await open('/servers/waiting');
  await stateIs(page, 'Needs a value');
  await link(page, 'Edit the definition').click();
  await holds(field(page, 'Value'), '${input:token}');
  await fill(page, { Value: 'given' });
  await button(page, 'Save').click();
  await stateIs(page, 'Ready');
});

test('an edit keeps secrets, overrides and instances, and never shows a secret', async () => {
  const more = { tools: { crash: { enabled: false } }, instances: [{ id: 'a', env: { OWN: 'own-secret' } }] };
  await add('kept', more, { env: { TOKEN: 'the-secret' } });
  const before = await hub.admin.get('servers/kept');
  const page = await open('/servers/kept/edit');
  await holds(field(page, 'Value'), '********');
  await field(page, 'Name').first().fill('renamed');
  await button(page, 'Save').click();
  await sees(dialog(page).getByText('clients that connect at /mcp/kept will be refused'));
  await answer(page, REVIEW, 'Save the change');
  await sees(heading(page, 'renamed'));

  const { id, connection, tools, instances, options } = before;
  expect(await hub.admin.get('servers/renamed')).toMatchObject({ id, connection, tools, instances, options });
  const env = JSON.parse(await call(await hub.client(), 'renamed-env'));
  expect(env).toMatchObject({ TOKEN: 'the-secret', OWN: 'own-secret' });
});

test('a refused form keeps what was typed, and marks the field', async () => {
  await add('taken');
  const page = await open('/servers/new');
  const isMarked = (label: string) => sees(field(page, label).and(page.locator('[aria-invalid=true]:focus')));
  await fill(page, { Name: 'taken', Description: 'typed with care' });
  await choose(page, 'Transport', 'Address, Streamable HTTP');
  await fill(page, { Address: 'not an address' });
  await toggle(page, 'Enabled').click();
  await button(page, 'Save').click();
  await isMarked('Address');

  await fill(page, { Address: 'http://127.0.0.1:1/mcp' });
  await button(page, 'Save').click();
  await isMarked('Name');
  await holds(field(page, 'Description'), 'typed with care');

  await link(page, 'Groups').click();
  await answer(page, 'Leave without saving?', 'Cancel');
  await holds(field(page, 'Description'), 'typed with care');
});

test("an edit does not overwrite someone else's", async () => {
  await add('shared');
  const page = await open('/servers/shared/edit');
  await fill(page, { Description: 'mine' });
  await hub.admin.patch('servers/shared', { description: 'theirs' });
  await button(page, 'Save').click();
  await sees(page.getByRole('alert').getByText('Someone else changed this'));
  expect((await hub.admin.get('servers/shared')).description).toBe('theirs');
  await button(page, /^Load their version/).click();
  await holds(field(page, 'Description'), 'theirs');
});

test('instances are added, tagged, stopped and removed', async () => {
  await add('pool');
  const page = await open('/servers/pool');
  await button(page, 'Add an instance').click();
  await fill(dialog(page), { ID: 'eu' });
  await button(dialog(page).getByRole('group', { name: 'Tags' }), 'Add').click();
  await fill(dialog(page), { Name: 'region', Value: 'europe' });
  await answer(page, 'Add an instance', 'Save');
  const card = page.getByRole('group', { name: 'Instance eu' });
  await sees(card.getByText('Ready', { exact: true }));
  await sees(card.getByText('region=europe'));

  await choose(page, 'Choice of instance', 'In turn');
  await notified(page, 'Saved');
  const client = await hub.client();
  expect(await call(client, 'pool-pid')).not.toBe(await call(client, 'pool-pid'));

  await command(page, 'Instance eu', 'Stop');
  await answer(page, 'Stop pool / eu?', 'Stop');
  await sees(card.getByText('Stopped'));
  await command(page, 'Instance eu', 'Remove');
  await answer(page, 'Remove instance eu?', 'Remove');
  await gone(card);
  expect((await hub.admin.get('servers/pool')).instances).toHaveLength(1);
});

test('the one instance of an ordinary server is edited in place', async () => {
  await add('single');
  const page = await open('/servers/single');
  await command(page, 'Instance 0', 'Edit');
  await fill(dialog(page), { 'Display name': 'Main' });
  await answer(page, 'Edit instance 0', 'Save');
  await sees(heading(page, 'Main'));
  expect((await hub.admin.get('servers/single')).instances).toMatchObject([{ id: '0', displayName: 'Main' }]);
});

test('a server with one of its instances down needs attention', async () => {
  const instances = [{ id: 'sound' }, { id: 'faulty', args: ['--exit-at-start', '3'] }];
  await add('half', { instances });
  const page = await open('/overview');
  await sees(link(page, /half · The process exited/));
  await page.goto('servers?state=failing');
  await sees(row(page, 'half').getByText('1 of 2 ready'));
  expect(await page.locator('tbody tr').count()).toBe(1);
  await hub.admin.delete('servers/half');
});

test('a server that is stopped, or slow to start, is flagged on the overview and in its groups', async () => {
  await add('paused');
  await hub.admin.post('servers/paused/stop?wait=stopped');
  await hub.admin.post('servers', { name: 'stuck', ...stdio(fixture('--hang')) });
  await hub.admin.post('groups', { name: 'waits', members: [{ server: 'paused' }, { server: 'stuck' }] });
  const page = await open('/groups');
  await link(row(page, '2 servers not ready'), 'waits').click();
  await sees(page.locator('tw-callout').getByText(/paused\s+Stopped\s*stuck\s+Starting/));

  // Playwright's clock would take over the timers too, and could not cancel those that are running.
  await page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() + 30_000;
  });
  await link(page, 'Overview').click();
  await sees(link(page, /^1 server stopped\s*paused/));
  await link(page, 'stuck is slow to start').click();
  await sees(page.getByText('It counts as failed after 3 min.'));
  for (const name of ['paused', 'stuck']) await hub.admin.delete(`servers/${name}?force=true`);
});

test('a description does not switch on what is off, and a switch works whatever name turned it off', async () => {
  await add('strict', { tools: { '*': { enabled: false }, 'strict-pid': { enabled: false } } });
  const client = await hub.client('/mcp/strict');
  const page = await open('/servers/strict/tools');
  await command(page, 'crash', 'Edit the description');
  await fill(dialog(page), { 'Your description': 'Never.' });
  await answer(page, 'crash', 'Save');
  await toggle(page, 'Offer pid').click();
  await answer(page, REVIEW, 'Save the change');
  await eventually(async () => expect(await namesOf(client)).toEqual(['pid']));
});

test('a remote server is pasted, disconnected and connected', async () => {
  const remote = await serve(FIXTURE, '--http');
  const page = await open('/servers/new');
  await fill(page, {
    'JSON, a command line or an address': JSON.stringify({ mcpServers: { far: { url: remote.url } } }),
  });
  await button(page, 'Fill in the form').click();
  await holds(field(page, 'Name'), 'far');
  await button(page, 'Save').click();
  await stateIs(page, 'Ready');

  await button(page, 'Disconnect').click();
  await answer(page, 'Disconnect far?', 'Disconnect');
  await stateIs(page, 'Stopped');
  await button(page, 'Connect').click();
  await stateIs(page, 'Ready');
});

test("switches and descriptions reach clients, and a server's log arrives live", async () => {
  await add('tuned');
  const client = await hub.client('/mcp/tuned');
  const page = await open('/servers/tuned/tools');
  await toggle(page, 'Offer crash').click();
  await sees(dialog(page).getByText('tuned/crash'));
  await answer(page, REVIEW, 'Cancel');
  await sees(toggle(page, 'Offer crash').and(page.locator('[aria-checked=true]')));
  expect(await namesOf(client)).toContain('crash');
  await toggle(page, 'Offer crash').click();
  await answer(page, REVIEW, 'Save the change');
  await command(page, 'echo', 'Edit the description');
  await fill(dialog(page), { 'Your description': 'Says it back.' });
  await answer(page, 'echo', 'Save');
  await eventually(async () => {
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name.endsWith('echo')).description).toBe('Says it back.');
    expect(tools.filter(({ name }) => name.endsWith('crash'))).toEqual([]);
  });

  await tab(page, 'Logs').click();
  await sees(page.getByRole('log'));
  await call(await hub.client(), 'tuned-stderr', { text: 'a fresh line' });
  await sees(page.getByRole('log').getByText('a fresh line'));
});

test('the list is live and filtered, and a deletion says what it affects', async () => {
  await add('plain');
  const client = await hub.client();
  const page = await open('/servers');
  await sees(row(page, 'plain'));
  await add('tagged', { tags: { env: 'test' } });
  await hub.admin.post('groups', { name: 'uses-it', members: [{ server: 'tagged' }] });
  await sees(row(page, 'tagged').getByText('Ready', { exact: true }));

  await choose(page, 'Tag', 'env=test');
  await gone(row(page, 'plain'));
  await link(page, 'tagged').click();
  await sees(heading(page, 'tagged'));
  await link(page.locator('main'), 'Servers').click();
  await holds(field(page, 'Tag'), 'env=test');
  await command(page, 'tagged', 'Disable');
  await answer(page, 'Disable tagged?', 'Disable');
  await choose(page, 'State', /^Disabled/);
  await page.reload();
  await command(page, 'tagged', 'Enable');
  await answer(page, REVIEW, 'Save the change');
  await button(page, 'Clear the filters').click();

  await command(page, 'tagged', 'Delete');
  await sees(dialog(page).getByText('It is taken out of these groups: uses-it.'));
  await answer(page, 'Delete tagged?', 'Delete');
  await notified(page, 'tagged has been deleted.');
  await gone(row(page, 'tagged'));
  expect(await namesOf(client)).not.toContain('tagged-echo');
});
