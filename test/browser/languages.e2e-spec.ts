import { startApiHub } from '../support/api.ts';
import { button, fill, heading, loaded, openConsole, sees } from '../support/browser.ts';
import { offering, stopHubs } from '../support/hub.ts';

let hub;
beforeAll(async () => {
  hub = await startApiHub({
    users: ['reader'],
    config: { mcpServers: { wiki: offering('read'), absent: { command: 'a-program-that-is-not-installed' } } },
  });
});
afterAll(stopHubs);

async function prefer(page, menu: string, choice: string) {
  await button(page, menu).click();
  await page.getByRole('menuitemradio', { name: choice }).click();
}

test("the browser's language comes first, and errors are translated by their code", async () => {
  const page = await openConsole(hub, { locale: 'zh-CN' });
  await fill(page, { 用户名: 'root', 密码: 'not the password' });
  await button(page, '登录').click();
  await sees(page.getByRole('alert').getByText(/^用户名或密码/));
  expect(await page.locator('html').getAttribute('lang')).toBe('zh-Hans');
});

test('a switch takes effect in place, and is remembered', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/servers/absent' });
  await sees(page.getByText('The command was not found', { exact: true }));
  await prefer(page, 'Language', '中文');
  await sees(page.getByText('找不到命令'));
  await sees(page.getByText('请更正命令'));
  await page.goto('users');
  await sees(heading(page, '用户'));
  expect(await page.title()).toBe('用户 · Toolway');
});

test("the hub's language holds where the browser's is not spoken, or not followed", async () => {
  async function headingFor(locale: string) {
    const page = await openConsole(hub, { locale });
    await loaded(page);
    return page.locator('h1').innerText();
  }
  await hub.admin.patch('settings', { language: 'zh' });
  expect([await headingFor('de-DE'), await headingFor('en-GB')]).toEqual(['登录 Toolway', 'Sign in to Toolway']);
  await hub.admin.patch('settings', { detectLanguage: false });
  expect(await headingFor('en-GB')).toBe('登录 Toolway');
  await hub.admin.patch('settings', { language: 'en', detectLanguage: true });
});

test('the reasons for access are given in Chinese', async () => {
  await hub.ready('wiki');
  await hub.admin.post('teams', { name: 'docs', members: ['reader'], grant: { servers: ['wiki'] } });
  const page = await openConsole(hub, { as: 'root', locale: 'zh-CN', path: '/view-as?user=reader' });
  await button(page, /^为什么/).click();
  await sees(page.getByText('其团队“docs”已获授权：服务器“wiki”。'));
});

test('the theme follows the system until one is chosen', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/users', colorScheme: 'dark' });
  const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 128);
  await loaded(page);
  expect(await isDark()).toBe(true);
  await prefer(page, 'Theme', 'Light');
  await page.reload();
  await loaded(page);
  expect(await isDark()).toBe(false);
});
