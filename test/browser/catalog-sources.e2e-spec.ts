import { stringify } from 'yaml';
import { namesIn, startApiHub } from '../support/api.ts';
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
  radio,
  row,
  sees,
} from '../support/browser.ts';
import { call, namesOf, stopHubs } from '../support/hub.ts';
import { freePort, serve } from '../support/loopback.ts';
import { npmPackage, published, startRegistry } from '../support/registry.ts';
import { startRewordingServer } from '../support/rewording-server.ts';
import { SHIPPING } from '../support/showcase/catalog.ts';

const TOKEN = 'token-of-the-registry';

let hub, service, remote, registry;
beforeAll(async () => {
  hub = await startApiHub();
  service = await serve((request, response) => {
    const body = request.url === '/openapi.json' ? SHIPPING : { path: request.url, key: request.headers['x-api-key'] };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  remote = await startRewordingServer([{ name: 'find' }]);
  const files = (version: string) =>
    npmPackage('@acme/files', {
      version,
      packageArguments: [
        { type: 'named', name: '--mode', default: 'safe', choices: ['safe', 'fast'] },
        { type: 'named', name: '--depth', format: 'number' },
        { type: 'positional', valueHint: 'folder', isRequired: true, isRepeated: true },
        { type: 'named', name: '--key', isSecret: true },
      ],
    });
  const remotes = [
    { type: 'streamable-http', url: remote.connection.url, headers: [{ name: 'X-Key', isSecret: true }] },
  ];
  const entries = [
    published('org.acme/files', { packages: [files('1.0.0')] }, { isLatest: false }),
    published('org.acme/files', { version: '2.0.0', packages: [files('2.0.0')], remotes }),
    ...Array.from({ length: 50 }, (_, at) => published(`com.other/tool-${at}`)),
  ];
  registry = await startRegistry(entries, { token: TOKEN });
  await hub.admin.patch('settings', { 'registry.url': `http://127.0.0.1:${await freePort()}` });
});
afterAll(() => stopHubs().then(() => Promise.all([service, remote, registry].map(({ close }) => close()))));

const open = (path: string) => openConsole(hub, { as: 'root', path });

async function chooseVersion(page, version: string) {
  await Promise.all([
    page.waitForResponse((response) => response.url().includes(`version=${version}`)),
    choose(page, 'Version', version),
  ]);
  await gone(page.locator('[aria-busy=true]'));
}

test('a REST service is added from its description, shows its problems, and keeps its key through an edit', async () => {
  const page = await open('/servers/new');
  await radio(page, 'REST service').click();
  await choose(page, 'Security', 'API key in a header');
  await fill(page, {
    Name: 'shipping',
    'Address of the description': `${service.url}/openapi.json`,
    'Name of the header': 'X-Api-Key',
    'API key': 'sesame',
    'Except these operations': 'DELETE *',
  });
  await button(page, 'Test').click();
  await sees(page.getByText('It works, and offers 2 tools.'));
  await button(page, 'Save').click();
  await sees(page.getByText('GET /rates is left out'));

  await link(page, 'Edit').click();
  await choose(page, 'OpenAPI description', 'Written here');
  await fill(page, {
    'Text of the description': 'not: openapi',
    'Base URL': `${service.url}/v2`,
    Operations: 'GET /parcels',
  });
  await button(page, 'Test').click();
  await sees(page.getByText('Its API description cannot be used'));
  await fill(page, { 'Text of the description': stringify(SHIPPING) });
  await button(page, 'Save').click();
  await sees(page.getByText('In the definition'));
  const client = await hub.client('/mcp/shipping');
  await eventually(async () => expect(await namesOf(client)).toEqual(['listParcels']));
  expect(JSON.parse(await call(client, 'listParcels'))).toEqual({ path: '/v2/parcels', key: 'sesame' });
});

test('a library is made, and its prompts and resources are written, edited and removed', async () => {
  const page = await open('/servers/new');
  await radio(page, 'Library').click();
  await fill(page, { Name: 'house' });
  await button(page, 'Save').click();
  await button(page, 'Add a prompt').click();
  await fill(dialog(page), { Name: 'greet', Template: 'Hello, {{who}}' });
  await button(dialog(page), 'Add who').click();
  await answer(page, 'Add a prompt', 'Save');
  // A save is made on the version that the page has read.
  await sees(button(page, 'Actions for greet'));
  await button(page, 'Add a resource').click();
  await fill(dialog(page), { URI: 'docs://style/guide?a#b', Content: 'Be brief.' });
  await answer(page, 'Add a resource', 'Save');
  await sees(button(page, /^Actions for docs/));

  await button(page, 'Add a prompt').click();
  await fill(dialog(page), { Name: 'greet', Template: 'Would overwrite it' });
  await button(dialog(page), 'Save').click();
  await sees(page.getByText('That name is taken.'));
  await answer(page, 'Add a prompt', 'Cancel');

  await command(page, 'greet', 'Edit');
  await holds(field(dialog(page), 'Name of the argument'), 'who');
  await fill(dialog(page), { Template: 'Welcome, {{who}}' });
  await hub.admin.put('servers/house/prompts/thank', { template: 'Thanks' });
  await sees(page.getByText('Thanks'));
  await answer(page, 'Edit greet', 'Save');
  const client = await hub.client();
  await eventually(async () => {
    const { messages } = await client.getPrompt({ name: 'greet', arguments: { who: 'Ann' } });
    expect(messages[0].content.text).toBe('Welcome, Ann');
  });
  expect((await client.readResource({ uri: 'docs://style/guide?a#b' })).contents[0].text).toBe('Be brief.');

  await command(page, 'docs://style/guide?a#b', 'Remove');
  await answer(page, /^Remove docs/, 'Remove');
  await sees(page.getByText('No resources yet'));
  await link(page, 'Edit').click();
  await fill(page, { Description: 'Our own' });
  await button(page, 'Save').click();
  await sees(heading(page, 'house'));
  expect(namesIn((await hub.admin.get('servers/house')).connection.prompts)).toEqual(['greet', 'thank']);
});

test('a registry is set and browsed, and nothing is created before its command is confirmed', async () => {
  const page = await open('/servers');
  await link(page, 'Registry').click();
  await sees(page.getByRole('alert').getByText('cannot be reached'));
  await link(page, 'Registry settings').click();
  await fill(page, { 'MCP registry': registry.url, 'Token for the registry': TOKEN });
  await button(page, 'Save').click();
  await notified(page, 'Saved');

  await page.goto('servers/registry');
  await button(page, 'Next page').click();
  await sees(row(page, 'org.acme/files'));
  await field(page, 'Search by name').fill('tool-49');
  await sees(row(page, 'com.other/tool-49'));
  await field(page, 'Search by name').fill('acme');
  await link(page, 'org.acme/files').click();

  await button(page, 'Show what will run').click();
  await sees(page.getByText('This is needed.'));
  await button(page, 'Add a value: folder').click();
  await fill(page, { folder: '/a', 'folder, value 2': '/b c', '--key': 'sesame', '--depth': 'deep' });
  await choose(page, '--mode', 'fast');
  await button(page, 'Show what will run').click();
  await sees(page.getByText('Not accepted: it must be a number'));
  await fill(page, { '--depth': '' });
  await chooseVersion(page, '1.0.0');
  await button(page, 'Show what will run').click();
  await sees(
    dialog(page).getByText("npx -y @acme/files@1.0.0 --mode fast /a '/b c' --key '********'", { exact: true }),
  );
  await sees(dialog(page).getByText('A secret goes on the command line'));
  await answer(page, 'Add files?', 'Cancel');
  expect(await hub.admin.items('servers?q=files')).toEqual([]);

  await chooseVersion(page, '2.0.0');
  await choose(page, 'Way to install', /^Remote/);
  await fill(page, { 'X-Key': 'sesame', 'Name in the hub': 'finder' });
  await button(page, 'Show what will run').click();
  await sees(dialog(page).getByText(remote.connection.url, { exact: true }));
  // What the registry says after the admin has read it does not count.
  registry.entries[1].server.remotes[0].url = service.url;
  await answer(page, 'Add finder?', 'Add and start');
  await sees(heading(page, 'finder'));
  await hub.ready('finder');
  expect(await call(await hub.client(), 'finder-find')).toBe('ran find');
});
