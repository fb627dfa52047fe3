import { randomBytes } from 'node:crypto';
import { appendFile, cp, mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { clusterIn, keyFileIn } from '@toolway/database';
import { apiAt, PASSWORD, PASSWORD_HASH, startApiHub } from '../support/api.ts';
import { cliOn } from '../support/cli.ts';
import { prepareBareStorage, runSql } from '../support/database.ts';
import { EMPTY_CLUSTER } from '../support/global-setup.ts';
import { bearer, fixture, stopHubs } from '../support/hub.ts';
import { useDatabases } from '../support/open-databases.ts';
import { prepareStorageOnAnyServer } from '../support/server-storage.ts';
import { hasSmallDisks, mountSmallDisk } from '../support/small-disk.ts';
import { until } from '../support/upstreams.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const KEY = 'a-key-for-a-full-disk';
const PATIENCE_MS = 120_000;
const WAL_SEGMENT_BYTES = 16 * 2 ** 20;
const DISK_FULL = { status: 507, json: { code: 'disk_full' } };

const databases = useDatabases((release) => afterAll(() => stopHubs().then(release)));

(hasSmallDisks ? describe : describe.skip)('a daemon whose data directory fills up', () => {
  let disk, dataDir, elsewhere, cli, url, admin;
  const stored = ['a'];
  let calls = 0;

  // A process cannot name a working directory on the small disk.
  const run = (words) => cli.ok(words, { cwd: elsewhere });
  const fails = (words, message) => cli.fails(words, 1, message, { cwd: elsewhere });
  const namesOnHub = async () => (await admin.items('servers')).map(({ name }) => name).sort();

  async function start() {
    [, url] = /running at (\S+)/.exec(await run('start --daemon'));
    admin = apiAt(url, (await apiAt(url).post('auth/login', { username: 'root', password: PASSWORD })).token);
  }

  async function add(kilobytes = 8) {
    const name = `s${randomBytes(4).toString('hex')}`;
    const entries = Array.from({ length: kilobytes / 4 }, (_, n) => [`T${n}`, randomBytes(2048).toString('hex')]);
    const connection = { type: 'stdio', command: 'never-started', env: Object.fromEntries(entries) };
    const response = await admin.send('POST', 'servers', { name, enabled: false, connection });
    if (response.status === 201) stored.push(name);
    return response;
  }

  async function firstRefusal(kilobytes?) {
    for (let response; ;) if ((response = await add(kilobytes)).status !== 201) return response;
  }

  async function expectCallsToWork() {
    const { text } = await post(`${url}/mcp`, toolCall('a-echo', { text: 'hi' }), { ...bearer(KEY), ...STATELESS });
    expect(JSON.parse(text).result.content).toEqual([{ type: 'text', text: 'hi' }]);
    calls++;
  }

  beforeAll(async () => {
    disk = await mountSmallDisk(128);
    databases.defer(disk.remove);
    dataDir = join(disk.path, 'data');
    await cp(EMPTY_CLUSTER, clusterIn(dataDir), { recursive: true });
    elsewhere = (await databases.storage(prepareBareStorage())).dataDir;
    const config = {
      mcpServers: { a: fixture() },
      users: [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }],
      bearerKeys: [{ name: 'all', token: KEY, accessType: 'all' }],
    };
    await writeFile(join(elsewhere, 'mcp_settings.json'), JSON.stringify(config));
    cli = cliOn(dataDir, { HOME: elsewhere });
    databases.defer(() => cli.run('stop --force', { cwd: elsewhere }));
    await start();
    await expectCallsToWork();
    await add();
  });

  test('refuses writes with the cause, serves calls, and outlives its log', async () => {
    const log = join(dataDir, 'toolway.log');
    // Its last page would take more lines.
    await appendFile(log, '\n'.repeat(4096 - ((await stat(log)).size % 4096)));
    await disk.fill();
    expect(await firstRefusal()).toMatchObject(DISK_FULL);
    await expectCallsToWork();
  });

  test('keeps its key when the new one cannot be written', async () => {
    const key = await readFile(keyFileIn(dataDir), 'utf8');
    await fails('secret-key rotate', /no space left on device/i);
    expect(await readFile(keyFileIn(dataDir), 'utf8')).toBe(key);
    expect((await readdir(dataDir)).filter((name) => name.startsWith('secret.key'))).toEqual(['secret.key']);
  });

  test('takes writes again when there is room', async () => {
    await disk.free();
    expect((await add()).status).toBe(201);
  });

  test('serves calls while the database is down for want of a write-ahead log, and then recovers it', async () => {
    await disk.fill(WAL_SEGMENT_BYTES - 2 ** 19);
    expect(await firstRefusal(900)).toMatchObject(DISK_FULL);
    expect(await run('logs')).toMatch(/embedded database stopped: .*pg_wal/);
    await disk.fill();
    expect(await add()).toMatchObject(DISK_FULL);
    await expectCallsToWork();

    await disk.free();
    await until(async () => (await add()).status === 201, PATIENCE_MS);
    expect(await namesOnHub()).toEqual(stored.toSorted());
    await until(async () => (await admin.items('calls')).length === calls, PATIENCE_MS);
  }, 400_000);

  test('says why it does not start, and starts with all its data when there is room', async () => {
    await disk.fill();
    await run('stop');
    await disk.fill();
    await fails('start', /the disk is full\. Free 100 MB/);
    await disk.free();
    await start();
    expect(await namesOnHub()).toEqual(stored.toSorted());
  });

  test('a backup that does not fit spoils no earlier one, and a restore that does not fit changes nothing', async () => {
    const other = await mountSmallDisk(1);
    databases.defer(other.remove);
    await mkdir(join(other.path, 'backups'));
    const earlier = join(other.path, 'backups', 'hub.jsonl.gz');
    await writeFile(earlier, 'an earlier backup');
    await fails(['backup', earlier, '--replace'], /Cannot write .*: the disk is full\./);
    expect(await readdir(join(other.path, 'backups'))).toEqual(['hub.jsonl.gz']);
    expect(await readFile(earlier, 'utf8')).toBe('an earlier backup');

    await run('backup hub.jsonl.gz');
    await add();
    await run('stop');
    await disk.fill(2 ** 20);
    await fails('restore hub.jsonl.gz --replace', /No space left on device.* Nothing was changed\./);
    await disk.free();
    await start();
    expect(await namesOnHub()).toEqual(stored.toSorted());
  }, 400_000);
});

describe('a database server', () => {
  test('that reports a full disk has that passed on, and stores no part of the write', async () => {
    const hub = await startApiHub({ storage: await databases.storage(prepareStorageOnAnyServer()) });
    const run = (sql) => runSql(hub.storage.variables.DATABASE_URL, sql);
    await run(`
      CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
      CREATE TRIGGER no_room BEFORE INSERT ON toolway.audit_entries EXECUTE FUNCTION refuse()`);
    expect(await hub.admin.send('POST', 'groups', { name: 'dev' })).toMatchObject(DISK_FULL);
    await run('DROP FUNCTION refuse CASCADE');
    expect((await hub.admin.send('POST', 'groups', { name: 'dev' })).status).toBe(201);
  });
});
