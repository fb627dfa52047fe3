import { writeFile } from 'node:fs/promises';
import { startApiHub } from '../support/api.ts';
import { answer, button, dialog, field, fill, holds, link, notified, openConsole, sees } from '../support/browser.ts';
import { startEmbeddingService } from '../support/embedding-service.ts';
import { namesOf, offering, stopHubs } from '../support/hub.ts';

let hub, embeddings;
beforeAll(async () => {
  embeddings = await startEmbeddingService();
  const smartRouting = { enabled: false, embeddingProvider: 'openai', openaiApiBaseUrl: embeddings.url };
  const config = { mcpServers: { one: offering('first', 'second') }, systemConfig: { smartRouting } };
  hub = await startApiHub({ config, variables: { TOOLWAY_EMBEDDINGS: '', HF_ENDPOINT: embeddings.url } });
  await hub.ready();
});
afterAll(async () => {
  await stopHubs();
  await embeddings.close();
});

const open = (section: string) => openConsole(hub, { as: 'root', path: `/settings?section=${section}` });

test('changes in several sections are saved at once, after their consequences are told', async () => {
  const page = await open('routing');
  await fill(page, { 'Separator in tool names': '__' });
  await button(page, 'Sessions').click();
  await fill(page, { 'End an idle session after': '5' });
  await button(page, 'Save').click();
  await sees(dialog(page).getByText('Tools get new names.'));
  await answer(page, 'Save these settings?', 'Save');
  await notified(page, 'Saved');
  expect((await hub.admin.get('settings'))['sessions.idleTimeoutMs']).toBe(300_000);
  expect(await namesOf(await hub.client())).toEqual(['one__first', 'one__second']);
});

test('a refused setting is brought into sight, with what was typed', async () => {
  const page = await open('servers');
  await fill(page, { 'npm mirror': 'not an address' });
  await button(page, 'Limits').click();
  await button(page, 'Save').click();
  await sees(field(page, 'npm mirror').and(page.locator('[aria-invalid=true]')));
  await holds(field(page, 'npm mirror'), 'not an address');
  await button(page, 'Discard').click();
  await holds(field(page, 'npm mirror'), '');
});

test('single sign-on without a provider is warned of', async () => {
  const page = await open('sso');
  await page.getByRole('switch', { name: 'Single sign-on' }).click();
  await button(page, 'Save').click();
  await sees(dialog(page).getByText('fails until it has an issuer and a client ID'));
});

test('a bound is told in the unit of its field', async () => {
  const page = await open('limits');
  await fill(page, { 'Size of a request': '1000' });
  await button(page, 'Save').click();
  await sees(page.getByText('Enter 256 or less.'));
});

test('a setting from the environment is locked', async () => {
  const page = await open('retention');
  await sees(page.getByText('Locked by TOOLWAY_LOG_LEVEL'));
  expect(await field(page, 'Level of the hub’s log').isDisabled()).toBe(true);
});

test('a provider is tested before it is saved, and then the index fills', async () => {
  const page = await open('search');
  await sees(page.getByText('Words only'));
  await page.getByRole('switch', { name: 'Search by meaning' }).click();
  await fill(page, { 'API key': 'a-provider-key' });
  await button(page, 'Test the provider').click();
  await sees(page.getByText('works: 4096 dimensions'));
  expect(embeddings.requests[0].headers.authorization).toBe('Bearer a-provider-key');

  await button(page, 'Save').click();
  await sees(page.getByText(/^([1-9]\d*) of \1 indexed$/));
  await holds(field(page, 'API key'), '********');
});

test('a config file that is not applied leads from the overview to its cause', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/overview' });
  await writeFile(hub.configPath, '{\n"mcpServers": {,\n}');
  await link(page, /The config file is not applied/).click();
  await sees(page.getByText('Not applied', { exact: true }));
  await sees(page.getByText(/line 2/));
});
