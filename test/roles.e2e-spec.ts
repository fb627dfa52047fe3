import { Controller, Get, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { apiAt, inAnHour, startApiHub } from './support/api.ts';
import { bearer, stopHubs } from './support/hub.ts';
import { send } from './support/wire.ts';

const ROLES = ['admin', 'operator', 'auditor', 'member'];
const EVERYONE = ['nobody', 'key', ...ROLES];

/** Who gets past the guard of each route. It is written by hand: a route that is not here fails the test. */
const TABLE: [who: string[], routes: string][] = [
  [
    EVERYONE,
    `GET /*, GET /health, GET /health/ready, GET /api/docs, GET openapi.json, GET config/schema,
     POST auth/login, POST auth/refresh, GET auth/methods, POST auth/sso/start, POST auth/sso/finish,
     GET /.well-known/oauth-authorization-server, GET /.well-known/oauth-authorization-server/*,
     GET /.well-known/oauth-protected-resource, GET /.well-known/oauth-protected-resource/*,
     GET /.well-known/openid-configuration, GET /.well-known/openid-configuration/*,
     GET /oauth/authorize, GET /oauth/authorize/:id, GET /oauth/jwks, POST /oauth/register, POST /oauth/token,
     POST /oauth/revoke, GET /oauth/callback, GET /oauth/client.json`,
  ],
  [['key'], 'ALL /mcp, ALL /mcp/*, ALL /sse, ALL /sse/*, ALL /messages, ALL /rest, ALL /rest/*'],
  [
    ROLES,
    `GET auth/me, POST auth/logout, POST auth/password, GET tokens, POST tokens, DELETE tokens/:ref, GET keys,
     GET keys/:ref, GET catalog, GET catalog/search, GET catalog/system-tools, GET endpoints, GET endpoints/snippets,
     GET endpoints/fit, POST auth/sso/link, GET consents/:ref, POST consents/:ref, GET authorizations,
     DELETE authorizations/:ref`,
  ],
  [
    ['admin', 'operator', 'member'],
    `POST keys, PUT keys/:ref, PATCH keys/:ref, DELETE keys/:ref, POST keys/:ref/rotate, POST catalog/call-tool,
     POST catalog/call-tool/stream, POST catalog/call-system-tool, POST catalog/get-prompt, POST catalog/read-resource,
     GET connections, GET connections/:ref, DELETE connections/:ref, PATCH connections/:ref/values,
     POST connections/:ref/sign-in, POST connections/callback`,
  ],
  [
    ['admin', 'operator', 'auditor'],
    `GET status, GET events, GET clients, GET servers, GET servers/:ref, GET servers/:ref/instances,
     GET servers/:ref/catalog, GET tags, GET groups, GET groups/:ref, GET settings, GET embeddings, GET calls,
     GET calls/export, GET statistics, GET statistics/busiest, GET settings/sources, POST groups/estimate,
     GET /metrics, GET servers/:ref/sign-in, GET versions, GET versions/:ref, GET endpoints/lookalikes,
     GET endpoints/unused`,
  ],
  [
    ['admin', 'operator'],
    `POST servers/:ref/start, POST servers/:ref/stop, POST servers/:ref/restart, GET servers/:ref/logs, GET logs,
     DELETE clients/:ref`,
  ],
  [
    ['admin', 'auditor'],
    `GET audit, GET audit/export, GET users, GET users/:ref, GET teams, GET teams/:ref, GET access/view,
     GET access/explain, GET oauth-clients, GET servers/:ref/connections`,
  ],
  [
    ['admin'],
    `POST servers, PUT servers/:ref, PATCH servers/:ref, DELETE servers/:ref, POST servers/test, POST servers/parse,
     PUT servers/:ref/instances/:instance, DELETE servers/:ref/instances/:instance, PATCH tags/:ref, DELETE tags/:ref,
     POST groups, PUT groups/:ref, PATCH groups/:ref, DELETE groups/:ref,
     POST users, PUT users/:ref, PATCH users/:ref, DELETE users/:ref,
     POST teams, PUT teams/:ref, PATCH teams/:ref, DELETE teams/:ref,
     PATCH settings, POST embeddings/test, POST embeddings/reindex, POST access/preview, GET missed-searches,
     POST config/import, POST config/import/preview, GET config/export,
     POST oauth-clients, DELETE oauth-clients/:ref, POST servers/:ref/sign-in, DELETE servers/:ref/sign-in,
     DELETE servers/:ref/connections/:user, POST versions/approve, POST versions/reject,
     PUT servers/:ref/prompts/:name, DELETE servers/:ref/prompts/:name,
     PUT servers/:ref/resources/:uri, DELETE servers/:ref/resources/:uri,
     GET registry/entries, GET registry/entry, POST registry/definition`,
  ],
];

const expected = Object.fromEntries(
  TABLE.flatMap(([who, routes]) => routes.split(/,\s+/).map((route) => [route.replace(/ (?!\/)/, ' /api/v1/'), who])),
);

@Controller()
class ForgetfulController {
  @Get('forgotten')
  get() {
    return 'reached';
  }
}

@Module({ controllers: [ForgetfulController] })
class ForgetfulModule {}

const routes = new Set<string>();
let hub;
let tokens;

beforeAll(async () => {
  const instantiate = (module, adapter, options) => {
    adapter.getInstance().addHook('onRoute', ({ method, url }) => {
      // The page of the documentation has its files below it.
      if (method !== 'HEAD')
        routes.add(url.startsWith('/api/docs') ? 'GET /api/docs' : `${Array.isArray(method) ? 'ALL' : method} ${url}`);
    });
    return NestFactory.create({ ...module, imports: [...module.imports, ForgetfulModule] }, adapter, options);
  };
  hub = await startApiHub({ users: ROLES, instantiate });
  // While single sign-on is off, its routes refuse everyone.
  await hub.admin.patch('settings', { 'registry.url': 'http://127.0.0.1:9', 'sso.enabled': true });
  for (const role of ROLES) await hub.admin.patch(`users/${role}`, { role });
  const { token: key } = await hub.admin.post('keys', { name: 'all', owner: 'root', grant: { all: true } });
  tokens = { nobody: undefined, key };
});
afterAll(stopHubs);

async function passes(route: string, token?: string) {
  const [method, path] = route.replace('ALL', 'POST').split(' ');
  const url = hub.url + path.replace(/:\w+|\*/g, 'none');
  const headers = { 'content-type': 'application/json', ...(token && bearer(token)) };
  const { statusCode, body } = await send(url, { method, headers, body: method === 'PATCH' ? '{}' : undefined });
  body.on('error', () => undefined).destroy();
  expect([route, statusCode < 500]).toEqual([route, true]);
  return statusCode !== 401 && statusCode !== 403;
}

async function walk(tokenOf) {
  const found = {};
  for (const route of [...routes].filter((one) => one !== 'GET /forgotten')) {
    found[route] = [];
    for (const who of EVERYONE) {
      if (await passes(route, who in tokens ? tokens[who] : await tokenOf(who, route))) found[route].push(who);
    }
  }
  return found;
}

test('every route lets in exactly those of the table, by their sign-ins', async () => {
  const signedIn = {};
  const tokenOf = async (role, route) =>
    route.endsWith('logout') ? (await hub.signIn(role)).token : (signedIn[role] ??= (await hub.signIn(role)).token);
  expect(await walk(tokenOf)).toEqual(expected);
});

test("an admin's API tokens get in by their own roles, and those of a lesser role manage no credentials", async () => {
  const made = {};
  const tokenOf = async (role) =>
    (made[role] ??= (await hub.admin.post('tokens', { name: role, role, expiresAt: inAnHour() })).token);
  const adminOnly = [
    'DELETE /api/v1/tokens/:ref',
    'DELETE /api/v1/keys/:ref',
    'POST /api/v1/keys/:ref/rotate',
    'PATCH /api/v1/keys/:ref',
  ];
  expect(await walk(tokenOf)).toEqual({
    ...expected,
    ...Object.fromEntries(adminOnly.map((route) => [route, ['admin']])),
    // Only a person consents.
    'GET /api/v1/consents/:ref': [],
  });
});

test('a route that declares no permission lets nobody in', async () => {
  expect(routes).toContain('GET /forgotten');
  for (const token of [undefined, tokens.key, hub.admin.token])
    expect(await passes('GET /forgotten', token)).toBe(false);
});

test('the document says of each operation what the table does', async () => {
  const { paths } = await apiAt(hub.url).get('openapi.json');
  const documented = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => [
      `${method.toUpperCase()} ${path.replace(/\{(\w+)}/g, ':$1')}`,
      operation['x-roles'] ?? EVERYONE,
    ]),
  );
  const ofApi = Object.entries(expected).filter(([route]) => /\/api\/v1\/(?!openapi)/.test(route));
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(ofApi));
});

test('refusals are audited by who, route and source', async () => {
  const member = await hub.signIn('member');
  // Reading stores what the walks have left.
  await hub.admin.items('audit');
  const from = new Date().toISOString();
  await member.send('POST', 'servers');
  for (const token of [undefined, 'wrong']) await passes('ALL /mcp', token);
  const entries = await hub.admin.items(`audit?from=${from}&actor=member&target=POST /api/v1/servers`);
  expect(entries).toMatchObject([{ actorKind: 'user', source: '127.0.0.1', after: { code: 'forbidden' }, count: 1 }]);
  const ofMcp = await hub.admin.items(`audit?from=${from}&action=request.refuse&target=POST /mcp`);
  expect(new Set(ofMcp.map(({ after }) => after.code))).toEqual(new Set(['key_required', 'key_refused']));
});
