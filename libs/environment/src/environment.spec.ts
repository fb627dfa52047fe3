import { join, resolve } from 'node:path';
import { Environment, isHubVariable } from './environment.ts';
import { StartupError } from './errors.ts';

const HOME = resolve('/home/ann');
const CWD = resolve('/srv/hub');
const read = (variables, flags = {}) => new Environment(flags, { HOME, USERPROFILE: HOME, ...variables }, CWD);

test('with nothing set, or only empty variables, the hub is local and embedded', () => {
  const defaults = {
    host: '127.0.0.1',
    port: 3000,
    dataDir: join(HOME, '.toolway'),
    databaseUrl: undefined,
    databaseWaitMs: 30_000,
    secretKey: undefined,
    trustProxy: false,
    allowRemoteAnonymous: false,
  };
  expect(read({})).toMatchObject(defaults);
  expect(read({ HOST: '', PORT: '', DATABASE_URL: '', TOOLWAY_SECRET_KEY: '' })).toMatchObject(defaults);
});

test('flags beat variables, even bad ones', () => {
  const variables = { PORT: 'x', HOST: '::', TOOLWAY_DATA_DIR: 'theirs', MCPHUB_SETTING_PATH: 'theirs.json' };
  expect(read(variables, { port: '0', host: '::1', dataDir: '~/data', config: 'ours.json' })).toMatchObject({
    port: 0,
    host: '::1',
    dataDir: join(HOME, 'data'),
    configPath: join(CWD, 'ours.json'),
  });
});

test.each([
  [
    { PORT: '8080', HOST: ' 0.0.0.0 ' },
    { port: 8080, host: '0.0.0.0' },
  ],
  [{ BASE_PATH: 'tools//hub/' }, { basePath: '/tools/hub' }],
  [{ BASE_PATH: '/' }, { basePath: '' }],
  [{ TRUST_PROXY: 'true' }, { trustProxy: true }],
  [{ TRUST_PROXY: 'loopback, 10.0.0.0/8' }, { trustProxy: ['loopback', '10.0.0.0/8'] }],
  [{ TOOLWAY_ALLOWED_HOSTS: 'Hub.Example:8443, b.example,' }, { allowedHosts: ['hub.example', 'b.example'] }],
  [{ TOOLWAY_ALLOWED_ORIGINS: 'https://App.example/' }, { allowedOrigins: ['https://app.example'] }],
  [{ DATABASE_URL: 'a', DB_URL: 'b', MCPHUB_DB_URL: 'c' }, { databaseUrl: 'a' }],
  [{ DATABASE_URL: '', DB_URL: 'b', MCPHUB_DB_URL: 'c' }, { databaseUrl: 'b' }],
  [{ MCPHUB_DB_URL: 'c\r' }, { databaseUrl: 'c' }],
  [{ TOOLWAY_DATABASE_WAIT: '0' }, { databaseWaitMs: 0 }],
  [{ TOOLWAY_SECRET_KEY: `${'AB'.repeat(32)}\n` }, { secretKey: Buffer.alloc(32, 0xab) }],
])('%j is understood', (variables, expected) => {
  expect(read(variables)).toMatchObject(expected);
});

test.each([
  ['PORT', '65536', 'must be a port number from 0 to 65535'],
  ['PORT', '80a', 'must be a port number from 0 to 65535'],
  ['BASE_PATH', '/a b', 'must be a path such as /hub'],
  ['PUBLIC_URL', 'hub.example', 'must be an address such as https://hub.example.com'],
  ['TRUST_PROXY', '1', "must be true, or the proxies' addresses, such as 10.0.0.0/8"],
  ['TOOLWAY_ALLOWED_HOSTS', 'https://hub.example', 'must be host names, such as hub.example.com'],
  ['TOOLWAY_ALLOWED_ORIGINS', '*', 'must be origins, such as https://app.example.com'],
  ['TOOLWAY_ALLOW_ANONYMOUS', 'perhaps', 'must be true or false'],
  ['TOOLWAY_DATABASE_WAIT', '30s', 'must be a number of seconds'],
  ['TOOLWAY_SECRET_KEY', 'hunter2', 'must be 64 hex digits; `openssl rand -hex 32` makes one'],
  ['ADMIN_PASSWORD', '密'.repeat(25), 'must be at most 72 bytes, the limit of bcrypt'],
  ['TOOLWAY_LOG_LEVEL', 'loud', 'must be one of debug, info, warn, error, silent'],
])('%s=%s is refused in plain words', (name, value, rule) => {
  expect(() => read({ [name]: value })).toThrow(StartupError);
  expect(() => read({ [name]: value })).toThrow(new StartupError(`${name} ${rule}.`));
});

test('a bad flag is blamed on the flag', () => {
  expect(() => read({ PORT: '80' }, { port: '-1' })).toThrow(/^--port must be/);
});

test("the hub's secrets are told from the variables of servers", () => {
  const ours = ['TOOLWAY_SECRET_KEY', 'DATABASE_URL', 'DB_URL', 'MCPHUB_DB_URL', 'ADMIN_PASSWORD', 'jwt_secret'];
  expect([...ours, 'PATH', 'GITHUB_TOKEN', 'APP_DATABASE_URL'].filter(isHubVariable)).toEqual(ours);
});
