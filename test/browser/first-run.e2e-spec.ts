import { startApiHub } from '../support/api.ts';
import {
  button,
  choose,
  copied,
  field,
  fill,
  heading,
  holds,
  link,
  openConsole,
  row,
  sees,
  signIn,
} from '../support/browser.ts';
import { EVERYTHING } from '../support/everything.ts';
import { call, fixture, startHub, stopHubs } from '../support/hub.ts';

afterAll(stopHubs);

test('from the printed password to the first call of a client', async () => {
  const hub = await startHub();
  const page = await openConsole(hub);
  await signIn(page, 'admin', hub.credentials.password);
  await sees(heading(page, 'Get started'));

  await link(page, 'Add a server').click();
  await fill(page, { 'JSON, a command line or an address': `"${process.execPath}" "${EVERYTHING}" stdio` });
  await button(page, 'Fill in the form').click();
  await holds(field(page, 'Command'), process.execPath);
  await fill(page, { Name: 'demo' });
  await button(page, 'Test').click();
  await sees(page.getByText(/It works, and offers \d+ tools/));
  await button(page, 'Save').click();
  await sees(page.getByRole('group', { name: 'Add a server' }).getByText('Ready'));

  await button(page, 'Make the key').click();
  await choose(page, 'Client', 'Cursor');
  const [{ url, headers }] = Object.values(JSON.parse(await copied(page, 'Snippet')).mcpServers);
  expect(url).toBe(`${hub.url}/mcp`);

  const client = await hub.connect('/mcp', headers);
  await sees(page.getByText('has connected'));
  expect(await call(client, 'demo-echo', { message: 'hello' })).toBe('Echo: hello');
  await sees(page.getByText('The first call has arrived.'));
  await page.reload();
  await sees(page.getByText('demo/echo'));

  await link(page, 'Toolway').click();
  await sees(page.getByText('All is well.'));
  await sees(page.getByRole('group', { name: 'Calls' }).getByText('1', { exact: true }));
  await sees(row(page, 'demo/echo'));
});

describe('an import', () => {
  let hub;
  beforeAll(async () => {
    hub = await startApiHub();
  });
  afterEach(() => hub.admin.send('DELETE', 'servers/wanted?force=true'));

  test.each(['utf8', 'utf16le'])('a file in %s is previewed, and only what is ticked is imported', async (encoding) => {
    const mcpServers = {
      wanted: { ...fixture(), description: '天气', env: { TOKEN: '${NOT_SET_HERE}' } },
      unwanted: fixture('--name', 'other'),
    };
    const text = `\ufeff// as saved on Windows\r\n${JSON.stringify({ mcpServers })}\r\n`;
    const page = await openConsole(hub, { as: 'root', path: '/start' });
    await link(page, 'Import a file').click();
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Choose a file').click()]);
    await chooser.setFiles({ name: 'mcp.json', mimeType: 'application/json', buffer: Buffer.from(text, encoding) });

    await page.getByRole('checkbox', { name: 'Import unwanted' }).click();
    expect(await hub.admin.items('servers')).toEqual([]);
    await fill(page, { NOT_SET_HERE: 'a-secret' });
    await button(page, 'Import 1 item').click();
    await sees(page.getByRole('group', { name: 'Add a server' }).getByText('Ready'));

    expect(await hub.admin.items('servers')).toMatchObject([{ name: 'wanted', description: '天气' }]);
    expect(JSON.parse(await call(await hub.client(), 'wanted-env')).TOKEN).toBe('a-secret');
  });

  test('text that is no config file is refused with its place, and stays in the box', async () => {
    const page = await openConsole(hub, { as: 'root', path: '/servers/import' });
    await fill(page, { 'Or paste its content': '{"mcpServers": {\n"a": }' });
    await button(page, 'Preview').click();
    await sees(page.getByText(/line 2/));
    expect(await field(page, 'Or paste its content').inputValue()).toContain('"a": }');
  });
});
