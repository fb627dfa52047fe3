import { startApiHub } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  eventually,
  field,
  fill,
  gone,
  holds,
  link,
  openConsole,
  radio,
  row,
  sees,
  tab,
} from '../support/browser.ts';
import { startEmbeddingService } from '../support/embedding-service.ts';
import { EVERYTHING } from '../support/everything.ts';
import { countsOf, fixture, offering, stopHubs } from '../support/hub.ts';

let hub, embeddings;
beforeAll(async () => {
  embeddings = await startEmbeddingService();
  const mcpServers = {
    sky: offering(
      { name: 'outlook', description: 'Gives the weather forecast.' },
      { name: 'wipe', description: 'Erases all stations.', annotations: { destructiveHint: true } },
    ),
    demo: { command: process.execPath, args: [EVERYTHING] },
    many: fixture('--tools', '120'),
  };
  const smartRouting = { embeddingProvider: 'openai', openaiApiBaseUrl: embeddings.url, openaiApiKey: 'k' };
  hub = await startApiHub({
    config: { mcpServers, systemConfig: { smartRouting } },
    variables: { TOOLWAY_EMBEDDINGS: '', HF_ENDPOINT: embeddings.url },
  });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await embeddings.close();
});

const open = (path: string) => openConsole(hub, { as: 'root', path });
const result = (page) => page.getByRole('region', { name: 'Result' });

test('a search finds a tool by meaning and says why, and the tool is called', async () => {
  await eventually(async () => {
    const { index, tools } = await hub.admin.get('status');
    expect(index).toMatchObject({ state: 'ready', indexed: index.total });
    expect(index.total).toBeGreaterThanOrEqual(tools);
  });
  const page = await open('/tools');
  await tab(page, 'Search trial').click();
  await fill(page, { 'Describe a task, as an agent would': 'umbrella' });
  await sees(page.getByText('Ranked by meaning and by words.'));
  const first = page.getByRole('list', { name: 'Ranking' }).getByRole('listitem').first();
  expect(await first.innerText()).toMatch(/sky-outlook.*Meaning\s+0\.\d\d\s+Words\s+0\.00/s);

  await link(first, 'sky-outlook').click();
  await button(page, 'Call').click();
  await sees(result(page).getByText('fixture:outlook'));
});

test('one list holds all tools, in pages, and is searched', async () => {
  const page = await open('/tools');
  await choose(page, 'Server', 'many');
  await sees(page.getByText(/^1–50 of 13\d$/));
  await button(page, 'Next page').click();
  await link(page, 'many-tool_50').click();
  await sees(button(page, 'Call'));
  await page.goBack();
  await sees(page.getByText(/^51–100 of/));
  await page.reload();
  await sees(page.getByText(/^51–100 of/));
  await fill(page, { 'Search names and descriptions': 'tool_119' });
  await sees(row(page, 'many-tool_119'));
  await gone(button(page, 'Next page'));
});

test('a form is built from the schema, and shares its values with the JSON', async () => {
  const page = await open('/tools/playground');
  await field(page, 'Choose a tool').fill('get-sum');
  await page.getByRole('option', { name: 'demo-get-sum' }).click();
  await fill(page, { a: '2' });
  await button(page, 'Call').click();
  await sees(page.getByText('This is needed.'));

  await radio(page, 'JSON').click();
  await holds(field(page, 'JSON'), '{\n  "a": 2\n}');
  await fill(page, { JSON: '{"a": 2, "b": 40}' });
  await radio(page, 'Form').click();
  await holds(field(page, 'b'), '40');
  await button(page, 'Call').click();
  await sees(result(page).getByText('is 42'));
});

test('a tool is reached from an endpoint on which it has another name', async () => {
  const page = await open('/tools?endpoint=/mcp/sky');
  await link(page, 'outlook').click();
  await button(page, 'Call').click();
  await sees(result(page).getByText('fixture:outlook'));
});

test('JSON is sent as it was typed', async () => {
  const page = await open('/tools/playground?name=many-received');
  await radio(page, 'JSON').click();
  await fill(page, { JSON: '{"id": 12345678901234567891}' });
  await button(page, 'Call').click();
  await sees(result(page).getByText('12345678901234567891'));
});

test('images and structured results are shown', async () => {
  const page = await open('/tools/playground?name=demo-get-tiny-image');
  await button(page, 'Call').click();
  const image = result(page).getByRole('img', { name: 'Image from the server' });
  await eventually(async () => expect(await image.evaluate((one) => one.naturalWidth)).toBeGreaterThan(0));

  await page.goto('tools/playground?name=demo-get-structured-content');
  await choose(page, 'location', 'Chicago');
  await button(page, 'Call').click();
  await sees(page.getByRole('group', { name: 'Structured result' }).getByText('"temperature"'));
});

test('progress is shown, and a cancellation reaches the server', async () => {
  const page = await open('/tools/playground?name=many-sleep');
  await radio(page, 'JSON').click();
  await fill(page, { JSON: '{"ms": 100000}' });
  await button(page, 'Call').click();
  await sees(result(page).getByText(/Running\s+· 0 \/ \d/));
  await button(page, 'Cancel').click();
  await sees(result(page).getByText('Cancelled'));
  const client = await hub.client();
  await eventually(async () => expect((await countsOf(client, 'many')).cancellations).toBe(1));
});

test('a destructive tool is called only after a question', async () => {
  const page = await open('/tools/playground?name=sky-wipe');
  await button(page, 'Call').click();
  await answer(page, 'Call sky-wipe?', 'Cancel');
  await sees(result(page).getByText('No result yet'));
  await button(page, 'Call').click();
  await answer(page, 'Call sky-wipe?', 'Call');
  await sees(result(page).getByText('fixture:wipe'));
  await eventually(async () => expect(await hub.admin.items('calls?tool=wipe')).toHaveLength(1));
});

test('prompts are got, and resources and templates are read', async () => {
  const page = await open('/tools/prompts');
  await link(page, 'demo-args-prompt').click();
  await fill(page, { city: 'Lisbon' });
  await button(page, 'Get the prompt').click();
  await sees(result(page).getByText('Lisbon'));

  await tab(page, 'Resources').click();
  await link(page, /architecture\.md$/).click();
  await button(page, 'Read').click();
  await sees(result(page).getByText('Architecture'));

  await tab(page, 'Templates').click();
  await link(page, /dynamic\/text/).click();
  await field(page, 'URI').fill((await field(page, 'URI').inputValue()).replace(/\{.*\}/, '7'));
  await button(page, 'Read').click();
  await sees(result(page).getByText('Resource 7'));
});
