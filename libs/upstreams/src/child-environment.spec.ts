import { cleanUp, connect, fixture } from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

const OWN = {
  TOOLWAY_SECRET_KEY: 'a'.repeat(64),
  DATABASE_URL: 'postgres://hub:secret@db/hub',
  DB_URL: 'postgres://hub:secret@db/hub',
  MCPHUB_DB_URL: 'postgres://hub:secret@db/hub',
  ADMIN_PASSWORD: 'admin-secret',
  JWT_SECRET: 'jwt-secret',
};
const STANDARD = { LANG: 'C', HTTPS_PROXY: 'http://127.0.0.1:1', UV_CACHE_DIR: '/uv', npm_config_cache: '/npm' };
const OTHER = { GITHUB_TOKEN: 'gh', UV_PUBLISH_TOKEN: 'uv' };
const NPM_RUN = { npm_config_package: 'toolway', npm_lifecycle_event: 'start' };
const variables = { ...OWN, ...STANDARD, ...OTHER, ...NPM_RUN };

/** What the child has of the hub's variables and of these further names. */
async function seenBy(definition, options = {}, ...more) {
  const { json } = await connect(fixture([], definition), { variables, ...options });
  const names = [...Object.keys(options.variables ?? variables), ...more];
  return Object.fromEntries(Object.entries(await json('env')).filter(([name]) => names.includes(name)));
}

test('a child gets its own variables and what programs need', async () => {
  const env = { PASSWORD: 'pa$SWORD1x', LANG: 'C.UTF-8' };
  expect(await seenBy({ env }, {}, 'PASSWORD', 'PATH')).toEqual({ ...STANDARD, ...env, PATH: process.env.PATH });
});

test("inheritEnv passes more, but never the hub's own", async () => {
  expect(await seenBy({ inheritEnv: true })).toEqual({ ...STANDARD, ...OTHER });
  expect(await seenBy({ inheritEnv: ['GITHUB_TOKEN', 'JWT_SECRET'] })).toEqual({ ...STANDARD, GITHUB_TOKEN: 'gh' });
});

test("naming one of the hub's own in inheritEnv gives a warning", async () => {
  const { output } = await connect(fixture([], { inheritEnv: ['JWT_SECRET'] }), { variables });
  expect(output).toEqual([expect.stringContaining('JWT_SECRET is not inherited')]);
});

test("a mirror beats the hub's variable in any spelling, and the server's own beats the mirror", async () => {
  const options = {
    variables: { NPM_CONFIG_REGISTRY: 'hub', UV_INDEX_URL: 'hub' },
    install: { npmRegistry: 'npm mirror', pythonIndexUrl: 'python mirror' },
  };
  const names = ['npm_config_registry', 'UV_DEFAULT_INDEX', 'PIP_INDEX_URL'];
  expect(await seenBy({ env: { PIP_INDEX_URL: 'own' } }, options, ...names)).toEqual({
    npm_config_registry: 'npm mirror',
    UV_DEFAULT_INDEX: 'python mirror',
    PIP_INDEX_URL: 'own',
  });
});
