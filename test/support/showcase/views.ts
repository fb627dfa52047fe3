import type { Page } from 'playwright-core';
import { gone, loaded, sees } from '../browser-waits.ts';
import { authorizationPath } from '../identity/authorization-path.ts';

export interface View {
  name: string;
  /** A function makes one that counts for this browser alone. */
  path: string | ((page: Page) => Promise<string>);
  /** What opens its dialog, or brings its result. It works in both languages. */
  act?: (page: Page) => Promise<unknown>;
}

const page = (path: string, name = path.slice(1).replace(/\W+/g, '-')): View => ({ name, path });

async function opens(page: Page, selector: string) {
  await page.locator(selector).first().click();
  await sees(page.getByRole('dialog'));
}

const dialog = (name: string, path: string, selector: string): View => ({
  name,
  path,
  act: (page) => opens(page, selector),
});

const command = (name: string, path: string, place: number, within = 'main'): View => ({
  name,
  path,
  async act(page) {
    await page.locator(`${within} tw-row-menu button`).first().click();
    await opens(page, `[role=menuitem] >> nth=${place}`);
  },
});

const consent = (name: string, redirectUri: string, endpoint?: string): View => ({
  name,
  async path(page) {
    const data = { client_name: 'Desk assistant', redirect_uris: [redirectUri], token_endpoint_auth_method: 'none' };
    const registered = await page.request.post('oauth/register', { data });
    const resource = endpoint && new URL(`../mcp/${endpoint}`, registered.url()).href;
    return authorizationPath((await registered.json()).client_id, redirectUri, resource);
  },
});

const NEW = 'tw-page-header button';
const ENTRY = '/servers/registry/entry?name=com.example/files';
const SETTINGS = [
  'routing',
  'sessions',
  'search',
  'servers',
  'retention',
  'limits',
  'sso',
  'oauth',
  'issuer',
  'console',
  'file',
];

/** Each page of the console, and each dialog, as an admin of the showcase sees them. */
export const VIEWS: View[] = [
  ...['/start', '/overview', '/servers', '/servers/new', '/servers/tracker', '/servers/billing'].map((path) =>
    page(path),
  ),
  ...['tools', 'prompts', 'logs', 'edit'].map((tab) => page(`/servers/everything/${tab}`)),
  dialog('instance', '/servers/tracker', 'tw-instances-tab .filters button'),
  {
    name: 'override',
    path: '/servers/tracker/tools',
    async act(page) {
      await page.locator('tw-list tw-row-menu button').first().click();
      await opens(page, '[role=menuitem] >> nth=-1');
    },
  },
  command('delete-server', '/servers?q=tracker', -1),
  {
    name: 'import',
    path: '/servers/import',
    async act(page) {
      const mcpServers = {
        notes: { command: 'notes-server', env: { TOKEN: '${NOTES_TOKEN}' } },
        wiki: { command: 'wiki' },
      };
      await page.locator('textarea').fill(JSON.stringify({ mcpServers }));
      await page.locator('.form-actions button').click();
      await sees(page.locator('table'));
    },
  },
  ...['/groups', '/groups/new', '/groups/support'].map((path) => page(path)),
  {
    name: 'edit-group',
    path: '/groups/engineering/edit',
    async act(page) {
      await page.locator('li [aria-expanded]').first().click();
      await sees(page.locator('mat-checkbox'));
    },
  },
  ...['/tools', '/tools/prompts', '/tools/resources', '/tools/templates', '/tools/playground'].map((path) =>
    page(path),
  ),
  page('/tools/search?q=when can we all meet', 'search'),
  {
    name: 'call',
    path: '/tools/playground?name=everything-get-annotated-message',
    async act(page) {
      for (const select of await page.locator('mat-select').all()) {
        await select.click();
        await page.locator('[role=listbox]:not(.mat-select-panel-exit) [role=option]').nth(1).click();
        await page.getByRole('listbox').waitFor({ state: 'detached' });
      }
      await page.locator('button[type=submit]').click();
      await sees(page.locator('figure img'));
    },
  },
  ...['/endpoints', '/keys', '/users', '/teams', '/tokens', '/calls', '/audit', '/log', '/account'].map((path) =>
    page(path),
  ),
  dialog('connect', '/endpoints', 'td.end > button'),
  dialog('new-key', '/keys', NEW),
  dialog('new-user', '/users', NEW),
  command('edit-team', '/teams', 0),
  dialog('new-token', '/tokens', NEW),
  page('/view-as?user=member', 'view-as'),
  dialog('why', '/view-as?user=member', 'li button'),
  dialog('call-detail', '/calls?outcome=failed', 'td button'),
  dialog('audit-detail', '/audit?action=server.update', 'td button'),
  ...SETTINGS.map((section) => page(`/settings?section=${section}`, `settings-${section}`)),
  ...['/servers/crm', '/servers/notes', '/authorizations', '/authorizations/clients'].map((path) => page(path)),
  {
    name: 'edit-per-user',
    path: '/servers/notes/edit',
    act: (page) => page.locator('tw-oauth-fields summary').click(),
  },
  dialog('new-oauth-client', '/authorizations/clients', NEW),
  page('/connections?server=notes', 'connections'),
  dialog('connection-values', '/connections?server=mail', 'tw-connection-card button'),
  consent('consent', 'http://127.0.0.1:1/back', 'engineering'),
  consent('consent-choice', 'https://assistant.example.com/back'),
  {
    name: 'review',
    path: '/review',
    async act(page) {
      await page.locator('li mat-checkbox').first().click();
      await page.locator('.bar button').last().click();
      await sees(page.locator('del'));
    },
  },
  ...['translator/history', 'translator/tools', 'shipping', 'shipping/edit', 'handbook', 'handbook/edit'].map((path) =>
    page(`/servers/${path}`),
  ),
  command('read-only', '/servers/tracker/tools', -2, 'tw-list'),
  command('edit-prompt', '/servers/handbook', 0, 'tw-library-contents'),
  dialog('new-resource', '/servers/handbook', 'tw-library-contents section:last-of-type header button'),
  page('/groups/readers'),
  {
    name: 'edit-rules',
    path: '/groups/readers/edit',
    async act(page) {
      await page.locator('li [aria-expanded]').first().click();
      await page.locator('tw-ruled-servers button').first().click();
      await sees(page.locator('tw-ruled-servers code'));
    },
  },
  page('/endpoints/fit?client=cursor&tokens=2000', 'fit'),
  page('/endpoints/fit?endpoint=/mcp/readers&list=unused', 'fit-unused'),
  page('/servers/registry'),
  page(ENTRY, 'registry-entry'),
  {
    name: 'registry-command',
    path: ENTRY,
    async act(page) {
      for (const input of await page.locator('tw-value-field input').all()) await input.fill('/srv/shared');
      await opens(page, 'button[type=submit]');
    },
  },
  page('/nowhere'),
  page('/sign-in'),
  page('/sign-in/callback'),
];

/** As the browser's Back and Forward do. */
const travel = (page: Page, path: string) =>
  page.evaluate((url) => {
    history.pushState(null, '', url);
    dispatchEvent(new PopStateEvent('popstate'));
    scrollTo(0, 0);
  }, path);

/** Whether the console is running in this page, with nothing unsaved that it would ask about. */
const mayTravel = (page: Page) =>
  page.evaluate(
    () => !!document.querySelector('tw-root') && dispatchEvent(new Event('beforeunload', { cancelable: true })),
  );

/** Loading the console anew costs more than all checks of a view. A stop outside the shell leaves as little behind. */
async function visit(page: Page, path: View['path']): Promise<void> {
  if (typeof path !== 'string') return void (await page.goto(`.${await path(page)}`));
  if (!(await mayTravel(page))) return void (await page.goto(`.${path}`));
  await travel(page, '/unreachable');
  await sees(page.locator('tw-unreachable'));
  await travel(page, path);
  await gone(page.locator('tw-unreachable'));
}

export async function show(page: Page, { path, act }: View): Promise<void> {
  await visit(page, path);
  await loaded(page);
  await act?.(page);
  await loaded(page);
}
