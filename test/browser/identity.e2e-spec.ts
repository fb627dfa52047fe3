import { ChangesService } from '@toolway/changes';
import { apiAt, startApiHub, stdio } from '../support/api.ts';
import {
  answer,
  button,
  choose,
  command,
  copied,
  dialog,
  expectNoOverflow,
  field,
  fill,
  gone,
  heading,
  holds,
  link,
  loaded,
  notified,
  openConsole,
  radio,
  row,
  sees,
  signIn,
  signInAtProvider,
  toggle,
} from '../support/browser.ts';
import { prepareStorage } from '../support/database.ts';
import { bearer, call, fixture, namesOf, stopHubs } from '../support/hub.ts';
import { authorizationPath } from '../support/identity/authorization-path.ts';
import { callbackFrom, openConsent } from '../support/identity/flows.ts';
import { connectByOAuth, oauthMemory } from '../support/identity/oauth-client.ts';
import { startProtectedServer } from '../support/identity/protected-server.ts';
import { startProvider } from '../support/identity/provider.ts';
import { serve } from '../support/loopback.ts';
import { startNginx } from '../support/nginx.ts';
import { describeOnServer } from '../support/open-databases.ts';
import { SECRET_KEY } from '../support/replicas.ts';
import { until } from '../support/upstreams.ts';

const PEOPLE = {
  first: { preferred_username: 'first', groups: ['staff'] },
  second: { preferred_username: 'second', groups: ['staff'] },
  third: { preferred_username: 'third', groups: [] },
  linked: { preferred_username: 'linked', groups: [] },
};
const MARKUP = '<img src=x class=planted><b class=planted>{{ 1 + 1 }}</b>';

/** `desk` stands for a client's own listener, to which the browser takes the answer. */
let provider, server, desk;

beforeAll(async () => {
  provider = await startProvider(PEOPLE);
  server = await startProtectedServer({ issuer: provider.url, keys: { keyed: 'a-key' } });
  desk = await serve((_request, response) => response.end('Back at the client'));
});
afterAll(() => Promise.all([provider.close(), server.close(), desk.close()]));

const remote = () => ({ type: 'streamable-http', url: server.url });
const card = (page, name: string) => page.getByRole('group', { name, exact: true });
const visit = (hub, options) => openConsole(hub, { ...options, mayVisit: [provider, desk] });

async function turnOnIdentity({ url, admin }) {
  const sso = await provider.ssoSettingsFor(url);
  await admin.patch('settings', { ...sso, 'oauthServer.enabled': true, 'oauth.privateNetworks': ['127.0.0.1'] });
}

async function bySso(page, account: string) {
  await button(page, 'Sign in with Company').click();
  await signInAtProvider(page, account);
}

async function answerAtDesk(page, decision: string): Promise<URL> {
  await button(page, decision).click();
  await page.waitForURL(`${desk.url}/back?*`);
  return new URL(page.url());
}

/** From a client that has only a group's URL, through the browser, to the user's own account at a server. */
async function onboard(hub, account: string) {
  let page;
  const client = await connectByOAuth(`${hub.url}/mcp/work`, oauthMemory(`${desk.url}/back`), async ({ href }) => {
    page = await visit(hub, { path: href.slice(hub.url.length) });
    await bySso(page, account);
    await sees(heading(page, 'Desk assistant'));
    const facts = await page.locator('dd').allInnerTexts();
    expect(facts).toEqual(['/mcp/work', 'notes', new URL(desk.url).host, expect.stringContaining(account)]);
    return answerAtDesk(page, 'Allow');
  });

  const [tool, other] = await namesOf(client);
  expect([tool, other]).toEqual([expect.stringMatching(/connect$/), undefined]);
  const [address] = /https?:\/\/\S+/.exec(await call(client, tool));
  expect(address).toBe(`${hub.url}/connections?server=notes`);
  await page.goto(address);
  await button(card(page, 'notes'), 'Connect').click();
  await signInAtProvider(page, account);
  await sees(card(page, 'notes').getByText('You can go back to your client'));
  expect(page.url()).toBe(address);
  return { client, page };
}

/** `settled` waits until every replica has the latest change. */
async function expectOwnAccountsFromOneUrl(hub, settled = async () => undefined) {
  await turnOnIdentity(hub);
  await hub.admin.post('servers', { name: 'notes', connection: remote(), perUser: { oauth: true } });
  await hub.admin.post('groups', { name: 'work', members: [{ server: 'notes' }] });
  await hub.admin.post('teams', { name: 'staff', providerGroups: ['staff'], grant: { groups: ['work'] } });
  await settled();

  const first = await onboard(hub, 'first');
  const second = await onboard(hub, 'second');
  // Twice each, since a proxy takes replicas in turn.
  const twice = (client) => [1, 2].map(() => call(client, 'notes-whoami'));
  expect(await Promise.all([...twice(first.client), ...twice(second.client)])).toEqual(
    ['first', 'first', 'second', 'second'].map((name) => `whoami: ${name}`),
  );
  expect((await namesOf(second.client)).filter((name) => name.includes('notes_of'))).toEqual(['notes-notes_of_second']);

  await hub.admin.patch('users/first', { enabled: false });
  await settled();
  for (let turn = 0; turn < 2; turn++) await expect(call(first.client, 'notes-whoami')).rejects.toThrow(/invalid|401/i);
  expect(await call(second.client, 'notes-whoami')).toBe('whoami: second');
  await first.page.reload();
  await sees(first.page.getByText('Your sign-in has ended.'));
  await Promise.all([first.client.close(), second.client.close()]);
}

describe('on one hub', () => {
  let hub;
  beforeAll(async () => {
    hub = await startApiHub({ users: ['member', 'other'], config: { mcpServers: { one: fixture() } } });
    await hub.admin.post('teams', { name: 'all', members: ['member', 'other'], grant: { all: true } });
  });
  beforeEach(() => turnOnIdentity(hub));
  afterAll(stopHubs);

  const open = (as: string | undefined, path: string) => visit(hub, { as, path });
  const addClient = (name: string, address = `${desk.url}/back`) =>
    hub.admin.post('oauth-clients', { name, redirectUris: [address], hasSecret: false });
  const pathFor = ({ id, redirectUris }, endpoint?: string) =>
    authorizationPath(id, redirectUris[0], endpoint && `${hub.url}/mcp/${endpoint}`);

  test('clients that are given only a URL get their own users’ results, until a user is disabled', () =>
    expectOwnAccountsFromOneUrl(hub));

  describe('single sign-on', () => {
    afterEach(() => hub.admin.patch('settings', { 'signIn.passwords': true }));

    test('a refusal is told, and the next try leads to the page that was asked for', async () => {
      await hub.admin.patch('settings', { 'signIn.passwords': false });
      const page = await open(undefined, '/keys?q=laptop');
      await sees(button(page, 'Sign in with Company'));
      await gone(field(page, 'Password'));
      await bySso(page, 'nobody');
      await sees(page.getByRole('alert').getByText('access_denied'));
      expect(page.url()).toBe(`${hub.url}/sign-in/callback`);

      await button(page, 'Try again').click();
      await signInAtProvider(page, 'third');
      await holds(field(page, 'Search keys'), 'laptop');
      await page.goto('account');
      await sees(page.getByText('Linked', { exact: true }));
      await page.goto('sign-in/callback?code=any');
      await sees(page.getByText('No sign-in is under way in this tab.'));

      await hub.admin.patch('settings', { 'signIn.passwords': true });
      await page.goto('account');
      await loaded(page);
      await gone(button(page, 'Change the password'));
    });

    test('a user links their identity, and then signs in with it', async () => {
      const page = await open('other', '/account');
      await button(page, 'Link my identity').click();
      await signInAtProvider(page, 'linked');
      await sees(page.getByText('Linked', { exact: true }));
      await sees(button(page, 'Change the password'));
      await button(page, 'Sign out').click();
      await bySso(page, 'linked');
      await sees(page.locator('tw-sidebar').getByText('other', { exact: true }));
    });

    test('an admin sets it up, gives a user an identity and a team its groups', async () => {
      const page = await open('root', '/settings?section=sso');
      expect(await copied(page, 'The hub’s redirect address')).toBe(
        (await hub.admin.get('auth/methods')).sso.redirectUri,
      );
      await toggle(page, 'Allow passwords').click();
      await button(page, 'OAuth').click();
      await fill(page, { 'Ask the user again after': '30' });
      await button(page, 'Save').click();
      await sees(dialog(page).getByText('Nobody can sign in with a password'));
      await answer(page, 'Save these settings?', 'Save');
      await notified(page, 'Saved');
      expect(await hub.admin.get('settings')).toMatchObject({
        'signIn.passwords': false,
        'oauthServer.authorizationLifetimeMs': 30 * 86_400_000,
      });

      await link(page, 'Users').click();
      await button(page, 'New user').click();
      await dialog(page).getByText('Identity for single sign-on').click();
      await sees(dialog(page).getByPlaceholder(provider.url));
      await fill(dialog(page), { Username: 'expected', Subject: 'u-7' });
      await answer(page, 'New user', 'Create');
      await sees(row(page, 'expected').getByText('Single sign-on'));
      expect((await hub.admin.get('users/expected')).identity).toEqual({ issuer: provider.url, subject: 'u-7' });

      await hub.admin.post('teams', { name: 'mapped', providerGroups: ['a b'] });
      await link(page, 'Teams').click();
      await command(page, 'mapped', 'Edit');
      await holds(field(dialog(page), 'Groups at the identity provider'), 'a b');
      await fill(dialog(page), { 'Groups at the identity provider': 'a b\n /c ' });
      await answer(page, 'Edit mapped', 'Save');
      expect((await hub.admin.get('teams/mapped')).providerGroups).toEqual(['a b', '/c']);
    });
  });

  describe('consent', () => {
    test('a client’s name stays text, another user can take over, and a refusal reaches the client', async () => {
      const page = await visit(hub, { as: 'other', width: 375, path: pathFor(await addClient(MARKUP), 'one') });
      await sees(heading(page, MARKUP));
      await sees(page.getByText('An admin of this hub has registered it'));
      await sees(page.getByText('The answer goes to a program on this computer'));
      expect(await page.locator('.planted').count()).toBe(0);
      await expectNoOverflow(page);
      const address = page.url();

      const elsewhere = await open('member', address.slice(hub.url.length));
      await sees(elsewhere.getByText('began in another browser'));

      await button(page, 'Not you?').click();
      await signIn(page, 'member');
      await sees(page.locator('dd').getByText('member'));
      expect((await answerAtDesk(page, 'Decline')).searchParams.get('error')).toBe('access_denied');
    });

    test('the user chooses the endpoint of a client that names none, and revokes it later', async () => {
      const page = await open('member', pathFor(await addClient('Vague')));
      await button(page, 'Allow').click();
      await sees(page.getByText('Choose an endpoint first.'));
      await choose(page, 'Endpoint', '/mcp/one');
      await radio(page, 'Smart routing').click();
      expect((await answerAtDesk(page, 'Allow')).searchParams.has('code')).toBe(true);

      await (await openConsent(hub.url + pathFor(await addClient('Not theirs'), 'one'), hub.admin)).decide();
      await page.goto('authorizations');
      await sees(row(page, 'Vague').getByText('/mcp/$smart/one'));
      await gone(row(page, 'Not theirs'));
      await command(page, 'Vague', 'Revoke');
      await answer(page, 'Revoke Vague?', 'Revoke');
      await sees(page.getByText('No authorized clients'));

      await link(page, 'Endpoints').click();
      await button(page, 'Set up a client for /mcp/one').click();
      await sees(dialog(page).getByText('needs only this address'));
    });

    test('an admin adds a client, sees who has allowed it, and deletes it', async () => {
      const page = await open('root', '/authorizations');
      await link(page, 'OAuth clients').click();
      await button(page, 'New OAuth client').click();
      await fill(dialog(page), { Name: 'Hosted', 'Redirect addresses': 'not an address' });
      await button(dialog(page), 'Create').click();
      await sees(field(dialog(page), 'Redirect addresses').and(page.locator('[aria-invalid=true]')));
      await fill(dialog(page), { 'Redirect addresses': `${desk.url}/back` });
      await answer(page, 'New OAuth client', 'Create');
      const id = await copied(dialog(page), 'Client ID');
      expect(await copied(dialog(page), 'Client secret')).toMatch(/^twc_/);
      await answer(page, 'The OAuth client Hosted is ready', 'Done');

      const path = pathFor({ id, redirectUris: [`${desk.url}/back`] }, 'one');
      await (await openConsent(hub.url + path, await hub.signIn('member'))).decide();
      await link(row(page, 'Hosted'), '1').click();
      await sees(row(page, 'Hosted').getByText('member'));
      await page.goBack();
      await sees(heading(page, 'OAuth clients'));
      await command(page, 'Hosted', 'Delete');
      await answer(page, 'Delete Hosted?', 'Delete');
      await gone(row(page, 'Hosted'));
      expect(await hub.admin.items(`authorizations?clientId=${id}`)).toEqual([]);
    });
  });

  describe('servers', () => {
    afterEach(() => hub.admin.send('DELETE', 'servers/docs?force=true'));

    const addDocs = (more = {}) => hub.admin.post('servers', { name: 'docs', connection: remote(), ...more });

    test('an admin connects one that needs a sign-in, allows it more, and signs the hub out', async () => {
      await addDocs();
      const page = await open('root', '/servers?state=needs-sign-in');
      await link(row(page, 'Needs sign-in'), 'docs').click();
      await button(page, 'Connect').click();
      await signInAtProvider(page, 'third');
      await sees(page.locator('tw-page-header').getByText('Ready'));
      await sees(card(page, 'Sign-in').getByText(provider.url));

      const client = await hub.client();
      await expect(call(client, 'docs-write')).rejects.toThrow();
      await page.reload();
      await sees(page.getByText('The server asks for more: write.'));
      await button(page, 'Sign in again').click();
      await signInAtProvider(page, 'third');
      await sees(card(page, 'Sign-in').getByText('write', { exact: true }));
      expect(await call(client, 'docs-write')).toBe('write: third');

      await button(page, 'Sign the hub out').click();
      await answer(page, 'Sign the hub out of docs?', 'Sign the hub out');
      await sees(page.locator('tw-page-header').getByText('Needs sign-in'));
    });

    test('the form declares what users bring, and keeps that and OAuth when something else is saved', async () => {
      const { id } = await addDocs({ enabled: false });
      const page = await open('root', '/servers/docs/edit');
      await toggle(page, 'Each user brings their own').click();
      await button(page, 'Ask for a header').click();
      await fill(page, { Header: 'Host', Prefix: 'Key ', 'What users are told': 'From your profile' });
      await page.getByText('OAuth (advanced)').click();
      expect(await copied(page, 'The hub’s redirect address')).toBe(`${hub.url}/oauth/callback`);
      await fill(page, { 'Client ID': 'preset', 'Client secret': 'a-client-secret', Scopes: 'read  write' });
      await button(page, 'Save').click();
      await sees(page.getByText('is a header that the hub sets itself'));
      await fill(page, { Header: 'X-Team' });
      await button(page, 'Save').click();
      await answer(page, 'This changes who can use what', 'Save the change');
      await sees(heading(page, 'Each user brings their own credential'));

      const { connection, perUser } = await hub.admin.get(`servers/${id}`);
      expect([connection.oauth, perUser]).toMatchObject([
        { clientId: 'preset', clientSecret: '********', scopes: ['read', 'write'] },
        {
          oauth: true,
          headers: [{ name: 'X-Team', prefix: 'Key ', description: 'From your profile', required: true }],
        },
      ]);
      await link(page, 'Edit').click();
      await fill(page, { Description: 'Changed' });
      await button(page, 'Save').click();
      await page.waitForURL(`${hub.url}/servers/${id}`);
      expect(await hub.admin.get('servers/docs')).toMatchObject({ description: 'Changed', connection, perUser });
    });

    test('a member follows a link through the sign-in, mends a wrong value, and is disconnected', async () => {
      await addDocs({ perUser: { headers: [{ name: 'X-Api-Key' }] } });
      const page = await open(undefined, '/connections?server=docs');
      await signIn(page, 'member');
      for (const [action, value, outcome] of [
        ['Enter values', 'wrong', 'Refused'],
        ['Change values', 'a-key', '4 tools'],
      ]) {
        await button(card(page, 'docs'), action).click();
        await holds(field(dialog(page), 'X-Api-Key'), '');
        await fill(dialog(page), { 'X-Api-Key': value });
        await answer(page, 'Your values for docs', 'Save');
        await sees(card(page, 'docs').getByText(outcome, { exact: true }));
      }

      const admin = await open('root', '/servers/docs');
      await command(admin, 'member', 'Disconnect');
      await answer(admin, 'Disconnect member?', 'Disconnect');
      await sees(admin.getByText('Nobody has connected yet'));
      await page.goto('connections?server=absent');
      await sees(page.getByText('“absent” is not among the servers'));
      await sees(card(page, 'docs').getByText('Not connected'));
    });

    test('a value that is left empty is kept, and an optional one can be removed', async () => {
      await addDocs({
        ...stdio(fixture()),
        perUser: { env: [{ name: 'TOKEN' }, { name: 'REGION', required: false }] },
      });
      const member = await hub.signIn('member');
      await member.patch('connections/docs/values', { env: { TOKEN: 'kept', REGION: 'north' } });
      const page = await open('member', '/connections');
      await button(card(page, 'docs'), 'Change values').click();
      await toggle(dialog(page), 'Remove REGION').click();
      await answer(page, 'Your values for docs', 'Save');
      const { token } = await member.post('keys', { name: 'own', grant: { all: true } });
      const { TOKEN, REGION } = JSON.parse(await call(await hub.connect('/mcp', bearer(token)), 'docs-env'));
      expect([TOKEN, REGION]).toEqual(['kept', undefined]);
    });

    test('a server’s answer waits for a sign-in outside the address, and more scope is asked for', async () => {
      await addDocs({ perUser: { oauth: true } });
      const member = await hub.signIn('member');
      const { pathname, search } = await callbackFrom((await member.post('connections/docs/sign-in')).url, 'third');
      const page = await open(undefined, pathname + search);
      await sees(field(page, 'Username'));
      expect(page.url()).toBe(`${hub.url}/sign-in?returnTo=%2Fconnections`);
      await signIn(page, 'member');
      await sees(card(page, 'docs').getByText('4 tools'));

      await member.post('catalog/call-tool', { name: 'docs-write' });
      await page.goto((await callbackFrom((await hub.admin.post('connections/docs/sign-in')).url, 'linked')).href);
      await sees(page.getByRole('alert').getByText('another user has begun it'));
      await button(card(page, 'docs'), 'Allow more').click();
      await signInAtProvider(page, 'third');
      await sees(card(page, 'docs').getByText('write', { exact: true }));

      await button(card(page, 'docs'), 'Disconnect').click();
      await answer(page, 'Disconnect docs?', 'Disconnect');
      await sees(card(page, 'docs').getByText('Not connected'));
    });
  });
});

describeOnServer('under BASE_PATH, behind nginx, on two replicas', () => {
  let nginx, storage, replicas;
  beforeAll(async () => {
    [nginx, storage] = await Promise.all([startNginx(), prepareStorage()]);
    replicas = await Promise.all(
      nginx.replicas.map((given) => {
        const variables = { ...given, TOOLWAY_REPLICA_NAME: given.PORT, TOOLWAY_SECRET_KEY: SECRET_KEY };
        return startApiHub({ storage, isReplica: true, variables });
      }),
    );
  });
  afterAll(async () => {
    await nginx?.stop();
    await stopHubs();
    await storage?.dispose();
  });

  test('clients that are given only a URL get their own users’ results, until a user is disabled', async () => {
    const revisions = () => new Set(replicas.map(({ app }) => app.get(ChangesService).loadedRevision));
    const hub = { url: nginx.url, admin: apiAt(nginx.url, replicas[0].admin.token) };
    await expectOwnAccountsFromOneUrl(hub, () => until(() => revisions().size === 1));

    const served = (await nginx.requests()).filter(({ status }) => status === 200);
    expect(served.map(({ uri }) => uri)).toContain('/.well-known/oauth-authorization-server/x/hub');
    expect(new Set(served.filter(({ uri }) => uri === '/x/hub/mcp/work').map(({ upstreams }) => upstreams)).size).toBe(
      2,
    );
    const metadata = await fetch(new URL('/.well-known/oauth-protected-resource/x/hub/mcp/work', nginx.url));
    expect(await metadata.json()).toMatchObject({ resource: `${nginx.url}/mcp/work` });
  });
});
