import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { startDatabaseProxy } from '../../../../test/support/database-proxy.ts';
import { prepareBareStorage, runSql } from '../../../../test/support/database.ts';
import { describeOnServer, refusalOf, until, useDatabases } from '../../../../test/support/open-databases.ts';

const databases = useDatabases();

async function proxyTo(url, mode) {
  const proxy = await startDatabaseProxy(url, mode);
  databases.defer(proxy.close);
  return proxy;
}

describe('a database that cannot be reached', () => {
  const refusalAt = async (mode, optionsFor) => {
    const { url } = await proxyTo('postgres://ann:hunter2@127.0.0.1/hub?password=hunter2', mode);
    const { variables, ...options } = optionsFor(url);
    const storage = await databases.storage(prepareBareStorage());
    const message = await refusalOf(
      databases.open(storage, { ...options, variables: { TOOLWAY_DATABASE_WAIT: '0', ...variables } }),
    );
    expect(message).toMatch(/^Cannot reach the database ann@127\.0\.0\.1:\d+\/hub after \d s/);
    expect(JSON.stringify([message, databases.log])).not.toContain('hunter2');
    return message;
  };

  test('is waited for, and then given up', async () => {
    const began = performance.now();
    const message = await refusalAt('down', (url) => ({
      variables: { DATABASE_URL: url, TOOLWAY_DATABASE_WAIT: '2' },
    }));
    expect(performance.now() - began).toBeGreaterThanOrEqual(2000);
    expect(message).toContain('To use the embedded database instead, unset DATABASE_URL.');
  });

  test('is given up even if it accepts the connection and says nothing', async () => {
    expect(await refusalAt('silent', (url) => ({ variables: { DATABASE_URL: url } }))).toContain('timeout');
  });

  test('is blamed on the variable that named it', async () => {
    const message = await refusalAt('down', (url) => ({ variables: { DB_URL: url } }));
    expect(message).toMatch(/that DB_URL is right.*unset DB_URL\.$/);
  });

  test('is blamed on the config file that named it', async () => {
    const message = await refusalAt('down', (url) => ({ url, urlSource: 'file' }));
    expect(message).toContain('To use the embedded database instead, set smartRouting.dbUrl to ""');
  });
});

describeOnServer('a server', () => {
  let storage, url;
  beforeEach(async () => {
    storage = await databases.storage();
    url = storage.variables.DATABASE_URL;
  });

  test('that starts late is waited for', async () => {
    const proxy = await proxyTo(url, 'down');
    const opening = databases.open(storage, { url: proxy.url });
    await until(() => databases.log.some(({ msg }) => msg === 'Waiting up to 30 s for the database'));
    proxy.mode = 'up';
    expect(await (await opening).isReachable()).toBe(true);
  });

  test.each([
    ['password', 'hunter2', /refused the login \(password authentication failed/],
    ['password', '', /refused the login/],
    ['pathname', 'no_such_database', /Create it with CREATE DATABASE/],
  ])('that refuses the %s "%s" is not waited for', async (part, value, expected) => {
    const wrong = Object.assign(new URL(url), { [part]: value }).href;
    const message = await refusalOf(databases.open(storage, { url: wrong }));
    expect(message).toMatch(expected);
    expect(message).not.toContain('hunter2');
    expect(databases.log).toEqual([]);
  });

  test('without TLS is used by default, and refused by sslmode=require', async () => {
    const proxy = await proxyTo(url, 'without-tls');
    expect((await databases.open(storage, { url: proxy.url })).description).not.toContain('TLS');
    expect(await refusalOf(databases.open(storage, { url: `${proxy.url}?sslmode=require` }))).toMatch(
      /^TLS to the database .* does not support SSL/,
    );
  });

  test('passes on notifications, also after an outage', async () => {
    const proxy = await proxyTo(url);
    const database = await databases.open(storage, { url: proxy.url });
    let heard = 0;
    database.listen('Some news', () => heard++);
    await until(() => heard === 1);
    await runSql(url, 'NOTIFY "Some news"');
    await until(() => heard === 2);

    proxy.mode = 'down';
    proxy.cut();
    expect(await database.isReachable()).toBe(false);
    proxy.mode = 'up';
    await until(() => heard === 3);
    await runSql(url, 'NOTIFY "Some news"');
    await until(() => heard === 4);
    await until(() => database.isReachable());
  });

  test('that falls silent holds up neither the probe nor closing', async () => {
    const proxy = await proxyTo(url);
    const database = await databases.open(storage, { url: proxy.url });
    proxy.mode = 'silent';
    proxy.freeze();
    const hung = expect(database.dataSource.query('SELECT 1')).rejects.toThrow();
    const [isReachable] = await Promise.all([database.isReachable(), database.close(), hung]);
    expect(isReachable).toBe(false);
  });

  test('is told to end a transaction whose replica has vanished', async () => {
    const { dataSource } = await databases.open(storage);
    expect(await dataSource.query(`SELECT current_setting('idle_in_transaction_session_timeout') AS limit`)).toEqual([
      { limit: '1min' },
    ]);
  });
});

// The certificate of `.ci/postgres` names localhost and not 127.0.0.1.
const CA_FILE = process.env.TEST_DATABASE_CA_FILE;
(CA_FILE ? describeOnServer : describe.skip)('TLS', () => {
  const shared = useDatabases(afterAll);
  const caFiles = { no: undefined, its: CA_FILE, 'a wrong': undefined };
  let storage;
  beforeAll(async () => {
    storage = await shared.storage();
    caFiles['a wrong'] = join(storage.dataDir, 'other.crt');
    await writeFile(caFiles['a wrong'], rootCertificates[0]);
  });

  const open = (hostname, parameters, variables) => {
    const url = Object.assign(new URL(storage.variables.DATABASE_URL), { hostname });
    url.search = new URLSearchParams(parameters);
    return databases.open(storage, { url: url.href, variables });
  };
  const usesTls = async ({ dataSource }) =>
    (await dataSource.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()'))[0].ssl;

  test.each([
    ['', 'no', '127.0.0.1', true],
    ['', 'its', 'localhost', true],
    ['disable', 'its', 'localhost', false],
    ['allow', 'no', '127.0.0.1', false],
    ['prefer', 'no', '127.0.0.1', true],
    ['require', 'no', '127.0.0.1', true],
    ['no-verify', 'a wrong', '127.0.0.1', true],
    ['verify-ca', 'its', '127.0.0.1', true],
    ['verify-full', 'its', 'localhost', true],
  ])('sslmode "%s" with %s CA file connects to %s, encrypted: %s', async (sslmode, ca, host, isEncrypted) => {
    expect(await usesTls(await open(host, { sslmode }, { TOOLWAY_DATABASE_CA_FILE: caFiles[ca] }))).toBe(isEncrypted);
  });

  test.each([
    ['', 'a wrong', 'localhost'],
    ['', 'its', '127.0.0.1'],
    ['require', 'a wrong', 'localhost'],
    ['verify-ca', 'a wrong', 'localhost'],
    ['verify-full', 'no', 'localhost'],
    ['verify-full', 'its', '127.0.0.1'],
  ])('sslmode "%s" with %s CA file refuses %s', async (sslmode, ca, host) => {
    expect(await refusalOf(open(host, { sslmode }, { TOOLWAY_DATABASE_CA_FILE: caFiles[ca] }))).toMatch(
      /^TLS to the database .*certificate.*TOOLWAY_DATABASE_CA_FILE/,
    );
  });

  test('the address beats the variables', async () => {
    const variables = { TOOLWAY_DATABASE_CA_FILE: caFiles['a wrong'], PGSSLMODE: 'disable' };
    expect(await usesTls(await open('localhost', { sslmode: 'verify-full', sslrootcert: CA_FILE }, variables))).toBe(
      true,
    );
    expect(await usesTls(await open('localhost', {}, variables))).toBe(false);
  });
});
