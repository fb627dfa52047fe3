import { apiAt, PASSWORD, startApiHub } from '../support/api.ts';
import {
  answer,
  button,
  dialog,
  expectAccessible,
  field,
  fill,
  gone,
  heading,
  holds,
  link,
  loaded,
  notified,
  openConsole,
  row,
  sees,
  signIn,
} from '../support/browser.ts';
import { fixture, stopHubs } from '../support/hub.ts';

let hub;
beforeAll(async () => {
  hub = await startApiHub({ users: ['forgetful', 'careful', 'patient'] });
});
afterAll(stopHubs);

const storedSignIn = (page) => page.evaluate(() => JSON.parse(localStorage.getItem('toolway.sign-in')));

test('a deep link opens after the sign-in, and a wrong password is told', async () => {
  const page = await openConsole(hub, { path: '/users?q=care' });
  await signIn(page, 'root', 'not the password');
  await sees(page.getByRole('alert').getByText('The username or the password is wrong.'));
  await holds(field(page, 'Username'), 'root');
  await signIn(page, 'root');
  await sees(row(page, 'careful'));
  expect(page.url()).toBe(`${hub.url}/users?q=care`);
});

test('a sign-in leads to no other site', async () => {
  const page = await openConsole(hub, { path: '/sign-in?returnTo=//127.0.0.1:1/' });
  await signIn(page, 'root');
  await sees(heading(page, 'No such page'));
  expect(new URL(page.url()).origin).toBe(hub.url);
});

test('a token that has run out is renewed unseen', async () => {
  const page = await openConsole(hub, { as: 'root', path: '/teams' });
  await loaded(page);
  const before = await storedSignIn(page);
  await page.evaluate(
    (stale) => localStorage.setItem('toolway.sign-in', stale),
    JSON.stringify({ ...before, expiresAt: new Date(0) }),
  );
  await link(page, 'Users').click();
  await sees(row(page, 'careful'));
  expect((await storedSignIn(page)).refreshToken).not.toBe(before.refreshToken);
});

// A member's list of API tokens is read only when they ask, so nothing else finds out first.
test('a sign-in that has ended returns to the same place', async () => {
  const page = await openConsole(hub, { as: 'forgetful', path: '/tokens' });
  await loaded(page);
  await hub.admin.patch('users/forgetful', { password: 'a-brand-new-password' });
  await fill(page, { 'Search API tokens': 'laptop' });
  await sees(page.getByText('Your sign-in has ended.'));
  await signIn(page, 'forgetful', 'a-brand-new-password');
  await holds(field(page, 'Search API tokens'), 'laptop');
});

describe('a sign-in that ends over a form', () => {
  const ENDED = 'Your sign-in has ended';

  async function openDraft(name: string) {
    const page = await openConsole(hub, { as: 'patient', path: '/keys' });
    await button(page, 'New key').click();
    await fill(dialog(page), { Name: name });
    await sees(dialog(page).locator('.ng-dirty'));
    return page;
  }

  async function endOverDraft(name: string) {
    const page = await openDraft(name);
    await apiAt(hub.url, (await storedSignIn(page)).token).post('auth/logout');
    // The list may have found out already, and have covered the button.
    await page.locator('button[type=submit]').dispatchEvent('click');
    await sees(dialog(page, ENDED));
    return page;
  }

  test('keeps what was typed, for the same user alone', async () => {
    const page = await endOverDraft('typed with care');
    const [other] = await Promise.all([
      page.context().waitForEvent('page'),
      link(page, 'Sign in from a new tab').click(),
    ]);
    const sent = [];
    page.on('request', (request) => sent.push(request.headers().authorization));
    await signIn(other, 'root');
    await sees(heading(other, 'Get started'));
    const ofRoot = await storedSignIn(other);
    await sees(dialog(page, ENDED).getByText('Sign in as patient'));

    await button(other, 'Sign out').click();
    await signIn(other, 'patient');
    await gone(dialog(page, ENDED));
    await sees(field(dialog(page), 'Name').and(page.locator(':focus')));
    await answer(page, 'New key', 'Create');
    expect(await hub.admin.items('keys?q=care')).toMatchObject([{ name: 'typed with care', owner: 'patient' }]);
    expect(sent).toContain(`Bearer ${(await storedSignIn(other)).token}`);
    expect(sent).not.toContain(`Bearer ${ofRoot.token}`);
  });

  test('ends too when another user signs in without a sign-out', async () => {
    const page = await openDraft('not for root');
    const other = await page.context().newPage();
    await other.goto('sign-in');
    await signIn(other, 'root');
    await sees(dialog(page, ENDED).getByText('Sign in as patient'));
  });

  test('hides the page, and can be left', async () => {
    const page = await endOverDraft('dropped');
    for (const part of ['main', 'tw-form-dialog form']) await gone(page.locator(part));
    await expectAccessible(page);
    await button(page, 'Discard it').click();
    await signIn(page, 'patient');
    await sees(heading(page, 'Keys'));
    expect(await page.getByRole('dialog').count()).toBe(0);
  });
});

test('a password is changed, and signing out of one tab signs out of all', async () => {
  const page = await openConsole(hub, { as: 'careful', path: '/account' });
  const next = 'another-long-password';
  await fill(page, { 'Current password': PASSWORD, 'New password': next, 'New password again': next });
  await button(page, 'Change the password').click();
  await notified(page, 'The password has been changed.');
  await hub.signIn('careful', next);

  const other = await page.context().newPage();
  await other.goto('keys');
  await loaded(other);
  await button(page, 'Sign out').click();
  await sees(heading(other, 'Sign in to Toolway'));
});

test('while the hub is out of reach the page says so, and then it recovers', async () => {
  const page = await openConsole(hub, { as: 'patient', path: '/tokens' });
  await sees(page.getByText('No API tokens yet'));
  await page.context().setOffline(true);
  await fill(page, { 'Search API tokens': 'script' });
  await sees(page.getByRole('alert').getByText('The hub cannot be reached.'));
  await page.context().setOffline(false);
  await button(page, 'Try again').click();
  await sees(page.getByText('Nothing matches'));
  await gone(page.getByRole('alert'));
});

test('the console works under BASE_PATH', async () => {
  const based = await startApiHub({
    config: { mcpServers: { one: fixture() } },
    variables: { BASE_PATH: '/tools/hub' },
  });
  expect(based.url).toMatch(/\/tools\/hub$/);
  const page = await openConsole(based, { path: '/servers/one/tools' });
  await signIn(page, 'root');
  await sees(page.getByRole('switch', { name: 'Offer echo' }));
  await link(page, 'Endpoints').click();
  await page.waitForURL(`${based.url}/endpoints`);
  await page.reload();
  await button(page, 'Set up a client for /mcp/one').click();
  await sees(page.getByRole('group', { name: 'Snippet' }).getByText(`${based.url}/mcp/one`));
});
