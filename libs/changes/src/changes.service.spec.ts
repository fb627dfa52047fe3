import { jest } from '@jest/globals';
import { MIGRATIONS } from '../../../migrations/index.ts';
import { startDatabaseProxy } from '../../../test/support/database-proxy.ts';
import { describeOnServer, until, useDatabases } from '../../../test/support/open-databases.ts';
import { AuditEntryEntity } from './audit-entry.entity.ts';
import { ChangesService } from './changes.service.ts';
import { RevisionEntity } from './revision.entity.ts';

const ACTOR = { kind: 'file', name: '/etc/toolway.json' };
const SCHEMA = { entities: [AuditEntryEntity, RevisionEntity], migrations: MIGRATIONS };
const databases = useDatabases(afterAll);
const replicas = useDatabases();
let storage, database;

beforeAll(async () => {
  storage = await databases.storage();
  database = await databases.open(storage, SCHEMA);
  await database.dataSource.query('CREATE TABLE notes (text text)');
});
beforeEach(() => database.dataSource.query('TRUNCATE notes, audit_entries; UPDATE revision SET value = 0'));

const readNotes = async (manager) => (await manager.query('SELECT text FROM notes ORDER BY 1')).map(({ text }) => text);
const auditEntries = () => database.dataSource.manager.find(AuditEntryEntity, { order: { id: 'ASC' } });
const revision = async () => (await database.dataSource.query('SELECT value FROM revision'))[0].value;

const addNote = (text) => async (change) => {
  await change.manager.query('INSERT INTO notes VALUES ($1)', [text]);
  change.audit({ action: 'note.create', targetId: null, targetName: text, before: null, after: { text } });
  return text;
};

async function startReplica(onDatabase = database) {
  const changes = new ChangesService(onDatabase, replicas.logger);
  const notes = changes.track([], readNotes);
  const copy = changes.track([], readNotes);
  replicas.defer(() => changes.onModuleDestroy());
  await changes.start();
  const reloads = [];
  changes.events.on('reloaded', () => reloads.push([notes.current, copy.current]));
  return { changes, notes, reloads };
}

test('a write is stored with its audit entry and a new revision, and is in force when it resolves', async () => {
  const { changes, notes, reloads } = await startReplica();
  expect(await changes.write(ACTOR, addNote('a'))).toBe('a');
  expect(notes.current).toEqual(['a']);
  expect(reloads).toEqual([[['a'], ['a']]]);
  expect(await revision()).toBe(1);
  expect(await auditEntries()).toMatchObject([
    { revision: 1, actorKind: 'file', actorName: ACTOR.name, action: 'note.create', after: { text: 'a' } },
  ]);
});

test('a write that fails leaves nothing, and does not hold up the next', async () => {
  const { changes, notes, reloads } = await startReplica();
  const failing = changes.write(ACTOR, async (change) => {
    await addNote('a')(change);
    throw new Error('refused');
  });
  await expect(failing).rejects.toThrow('refused');
  expect([await readNotes(database.dataSource), await auditEntries(), await revision(), reloads]).toEqual([
    [],
    [],
    0,
    [],
  ]);
  await changes.write(ACTOR, addNote('b'));
  expect(notes.current).toEqual(['b']);
});

test('a write whose audit entry cannot be stored is undone', async () => {
  const { changes } = await startReplica();
  await expect(changes.write({ kind: 'system', name: null }, addNote('a'))).rejects.toThrow('actor_name');
  expect([await readNotes(database.dataSource), await revision()]).toEqual([[], 0]);
});

test('a write that changes nothing makes no revision and no reload', async () => {
  const { changes, reloads } = await startReplica();
  await changes.write(ACTOR, async () => undefined);
  expect([await revision(), reloads]).toEqual([0, []]);
});

test('writes at the same time get a revision each, and all parts are replaced together', async () => {
  const { changes, notes, reloads } = await startReplica();
  const texts = [...'abcdefghijklmnopqrst'];
  await Promise.all(
    texts.map(async (text) => {
      await changes.write(ACTOR, addNote(text));
      expect(notes.current).toContain(text);
    }),
  );
  expect((await auditEntries()).map((entry) => entry.revision)).toEqual(texts.map((_, index) => index + 1));
  expect(reloads.at(-1)).toEqual([texts, texts]);
  for (const [first, second] of reloads) expect(first).toEqual(second);
});

describeOnServer('another replica', () => {
  const openAnother = (options) => replicas.open(storage, { ...SCHEMA, ...options });
  afterEach(() => jest.restoreAllMocks());

  test('takes turns with this one at writing', async () => {
    const both = [await startReplica(), await startReplica(await openAnother())];
    const texts = [...'abcdefghij'];
    await Promise.all(texts.map((text, index) => both[index % 2].changes.write(ACTOR, addNote(text))));
    expect((await auditEntries()).map((entry) => entry.revision)).toEqual(texts.map((_, index) => index + 1));
  });

  test('hears of a write by notification alone', async () => {
    const other = await openAnother();
    const writer = await startReplica();
    jest.spyOn(globalThis, 'setInterval').mockReturnValueOnce(undefined);
    const { notes } = await startReplica(other);
    // The reload with which listening begins can explain one of these, but not all.
    for (const text of ['a', 'b', 'c']) {
      await writer.changes.write(ACTOR, addNote(text));
      await until(() => notes.current.includes(text));
    }
    expect(notes.current).toEqual(['a', 'b', 'c']);
  });

  test('hears of a write by polling alone', async () => {
    const other = await openAnother();
    jest.spyOn(other, 'listen').mockReturnValue(undefined);
    const { notes } = await startReplica(other);
    await (await startReplica()).changes.write(ACTOR, addNote('a'));
    await until(() => notes.current.length > 0);
    expect(notes.current).toEqual(['a']);
  });

  test('keeps its configuration through an outage, says so once, and catches up', async () => {
    const writer = await startReplica();
    await writer.changes.write(ACTOR, addNote('a'));
    const proxy = await startDatabaseProxy(storage.variables.DATABASE_URL);
    replicas.defer(proxy.close);
    const { notes } = await startReplica(await openAnother({ url: proxy.url }));
    const logged = (text) => replicas.log.filter(({ msg }) => msg.includes(text)).length;

    proxy.mode = 'down';
    proxy.cut();
    await writer.changes.write(ACTOR, addNote('b'));
    await until(() => logged('the last configuration stays in force') > 0);
    expect(notes.current).toEqual(['a']);

    proxy.mode = 'up';
    await until(() => logged('The database answers again') > 0);
    expect(notes.current).toEqual(['a', 'b']);
    expect(logged('the last configuration stays in force')).toBe(1);
  });
});
