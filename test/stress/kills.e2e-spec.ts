import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { onDatabase } from '../support/backups.ts';
import { stopCommands } from '../support/command.ts';
import { prepareEmbeddedStorage } from '../support/database.ts';
import { startHubProcess } from '../support/hub-process.ts';
import { useDatabases } from '../support/open-databases.ts';
import { prepareStorageOnAnyServer } from '../support/server-storage.ts';
import { until } from '../support/upstreams.ts';

const KILLS = 50;
const WRITERS = 4;

const databases = useDatabases((release) => afterAll(() => stopCommands().then(release)));

/** Creates, changes and deletes servers until the hub is gone, and keeps what each may be by now. */
async function write(admin, prefix: string, ledger): Promise<void> {
  /** A write with no answer may have been stored or not. `undefined` is a server that does not exist. */
  const attempt = async (name, description, status, ...request) => {
    ledger.possible.set(name, [...(ledger.possible.get(name) ?? [undefined]), description]);
    const response = await admin.send(...request).catch(() => undefined);
    if (!response) return false;
    expect(response.status).toBe(status);
    ledger.possible.set(name, [description]);
    ledger.acknowledged++;
    return true;
  };
  for (let n = 0; ; n++) {
    const name = `${prefix}-${n}`;
    const connection = { type: 'stdio', command: 'never-started', env: { TOKEN: name.repeat(400) } };
    const form = { name, description: 'created', enabled: false, connection };
    const isAlive =
      (await attempt(name, 'created', 201, 'POST', 'servers', form)) &&
      (await attempt(name, 'changed', 200, 'PATCH', `servers/${name}`, { description: 'changed' })) &&
      (n % 2 === 0 || (await attempt(name, undefined, 204, 'DELETE', `servers/${name}`)));
    if (!isAlive) return;
  }
}

async function checkAgainst(admin, { possible }): Promise<void> {
  const { items, nextCursor } = await admin.get('servers?limit=1000');
  expect(nextCursor).toBeNull();
  const found = new Map(items.map(({ name, description }) => [name, description]));
  const wrong = [...new Set([...possible.keys(), ...found.keys()])]
    .map((name) => ({ name, found: found.get(name), possible: possible.get(name) }))
    .filter((one) => !one.possible?.includes(one.found));
  expect(wrong).toEqual([]);
  // What a start has shown must last too.
  for (const name of possible.keys()) possible.set(name, [found.get(name)]);
}

const DATABASES = { 'the embedded database': prepareEmbeddedStorage, 'a server': prepareStorageOnAnyServer };
const survivors = new Map();

test.concurrent.each(Object.entries(DATABASES))(
  `after each of ${KILLS} SIGKILLs during writes on %s, the hub starts with every acknowledged write`,
  async (database, prepare) => {
    const storage = await databases.storage(prepare());
    const ledger = { possible: new Map(), acknowledged: 0 };
    for (let kills = 0; ; kills++) {
      const hub = await startHubProcess(storage);
      await checkAgainst(hub.admin, ledger);
      if (kills === KILLS) {
        expect(await hub.stop()).toBe(0);
        break;
      }
      const goal = ledger.acknowledged + randomInt(1, 16);
      const writers = Promise.all(
        Array.from({ length: WRITERS }, (_, n) => write(hub.admin, `s${kills}-${n}`, ledger)),
      );
      await Promise.race([writers, until(() => ledger.acknowledged >= goal)]);
      await sleep(randomInt(40));
      expect(await hub.stop('SIGKILL')).toBeNull();
      await writers;
      expect(ledger.acknowledged).toBeGreaterThanOrEqual(goal);
    }
    survivors.set(database, storage);
  },
  3_600_000,
);

// Not concurrent: this imports a backend, which Jest refuses once the other test of a pair has ended.
test.each(Object.keys(DATABASES))(
  'on %s, each write has its audit entry, and each revision a write',
  async (database) => {
    const [counts] = await onDatabase(survivors.get(database), ({ dataSource }) =>
      dataSource.query(`
        SELECT (SELECT count(*) FROM servers) AS servers, (SELECT value FROM revision) AS revision,
          count(*) FILTER (WHERE action = 'server.create') - count(*) FILTER (WHERE action = 'server.delete') AS audited,
          count(DISTINCT revision)::int AS revisions
        FROM audit_entries`),
    );
    expect([counts.servers, counts.revision]).toEqual([counts.audited, counts.revisions]);
  },
);
