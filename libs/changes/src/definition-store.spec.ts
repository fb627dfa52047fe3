import { EntitySchema } from 'typeorm';
import { z } from 'zod';
import { MIGRATIONS } from '../../../migrations/index.ts';
import { useDatabases } from '../../../test/support/open-databases.ts';
import { AuditEntryEntity } from './audit-entry.entity.ts';
import { MASK } from './change.ts';
import { ChangesService } from './changes.service.ts';
import { DefinitionStore } from './definition-store.ts';
import { RevisionEntity } from './revision.entity.ts';

const entity = new EntitySchema({
  name: 'safes',
  columns: { id: { type: 'text', primary: true }, name: { type: 'text' }, code: { type: 'text' } },
});
const store = new DefinitionStore({
  noun: 'safe',
  schema: z.object({ id: z.string(), name: z.string().min(1), code: z.string().default('none') }),
  entity,
  unique: { field: 'name', noun: 'name' },
  nameOf: (safe) => safe.name,
  toRow: (safe) => safe,
  fromRow: (row) => row,
  masked: (safe) => ({ ...safe, code: MASK }),
});

const databases = useDatabases(afterAll);
let manager, changes;

beforeAll(async () => {
  const entities = [entity, AuditEntryEntity, RevisionEntity];
  const database = await databases.open(await databases.storage(), { entities, migrations: MIGRATIONS });
  manager = database.dataSource.manager;
  changes = new ChangesService(database, databases.logger);
  await manager.query('CREATE TABLE safes (id text PRIMARY KEY, name text UNIQUE INITIALLY DEFERRED, code text)');
});
beforeEach(() => manager.query('TRUNCATE safes, audit_entries'));

const write = (work) => changes.write({ kind: 'system', name: 'test' }, work);
const save = (...safes) => write((change) => store.save(change, safes));
const namesById = async () => Object.fromEntries((await store.list(manager)).map(({ id, name }) => [id, name]));

test('creating, updating and deleting are audited with secrets masked, and what is already so is not', async () => {
  await save({ id: '1', name: 'a', code: 'hunter2' });
  await save({ code: 'hunter2', name: 'a', id: '1' });
  await save({ id: '1', name: 'a', code: 'hunter3' });
  await write((change) => store.remove(change, ['1', 'unknown']));

  const masked = { id: '1', name: 'a', code: MASK };
  expect(await manager.find(AuditEntryEntity, { order: { id: 'ASC' } })).toMatchObject([
    { action: 'safe.create', targetId: '1', targetName: 'a', before: null, after: masked },
    { action: 'safe.update', before: masked, after: masked },
    { action: 'safe.delete', before: masked, after: null },
  ]);
  expect(await namesById()).toEqual({});
});

test('a taken name is refused, and two may be swapped in one write', async () => {
  await save({ id: '1', name: 'a' }, { id: '2', name: 'b' });
  const taken = { code: 'already_exists' };
  await expect(save({ id: '3', name: 'a' })).rejects.toMatchObject(taken);
  await expect(save({ id: '3', name: 'c' }, { id: '4', name: 'c' })).rejects.toMatchObject(taken);
  await save({ id: '1', name: 'b' }, { id: '2', name: 'a' });
  expect(await namesById()).toEqual({ 1: 'b', 2: 'a' });
});

test('an invalid definition is refused by its field, and those beside it are not stored', async () => {
  await expect(save({ id: '1', name: 'a' }, { id: '2', name: '' })).rejects.toMatchObject({
    code: 'invalid_value',
    message: expect.stringMatching(/^name: /),
  });
  expect(await namesById()).toEqual({});
});

test('one write holds more values than one statement can', async () => {
  await save(...Array.from({ length: 10_000 }, (_, n) => ({ id: `${n}`, name: `safe ${n}` })));
  expect([await manager.count(entity), await manager.count(AuditEntryEntity)]).toEqual([10_000, 10_000]);
});
