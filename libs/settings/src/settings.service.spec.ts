import { AuditEntryEntity, ChangesService, MASK, RevisionEntity } from '@toolway/changes';
import { MIGRATIONS } from '../../../migrations/index.ts';
import { useDatabases } from '../../../test/support/open-databases.ts';
import { SettingEntity } from './setting.entity.ts';
import { DEFAULT_SETTINGS } from './settings.schema.ts';
import { SettingsService } from './settings.service.ts';

const databases = useDatabases(afterAll);
let database, manager, changes, settings;

beforeAll(async () => {
  const entities = [SettingEntity, AuditEntryEntity, RevisionEntity];
  database = await databases.open(await databases.storage(), { entities, migrations: MIGRATIONS });
  manager = database.dataSource.manager;
});
beforeEach(async () => {
  await manager.query('TRUNCATE settings, audit_entries');
  changes = new ChangesService(database, databases.logger);
  settings = new SettingsService(changes, database.secrets);
});

const update = (patch) => changes.write({ kind: 'system', name: 'test' }, (change) => settings.update(change, patch));

test('only what differs from before is stored and audited, and it is in force at once', async () => {
  await update({ nameSeparator: '__', maxNameLength: DEFAULT_SETTINGS.maxNameLength });
  expect(settings.current).toEqual({ ...DEFAULT_SETTINGS, nameSeparator: '__' });
  expect(await manager.find(SettingEntity)).toMatchObject([{ key: 'nameSeparator' }]);
  expect(await manager.find(AuditEntryEntity)).toMatchObject([
    { action: 'setting.update', targetName: 'nameSeparator', before: { value: '-' }, after: { value: '__' } },
  ]);
});

test('undefined returns one setting to its default and leaves the others', async () => {
  await update({ nameSeparator: '__', maxNameLength: 32 });
  await update({ nameSeparator: undefined });
  expect(settings.current).toEqual({ ...DEFAULT_SETTINGS, maxNameLength: 32 });
  expect(await manager.find(SettingEntity)).toMatchObject([{ key: 'maxNameLength' }]);
});

test('a secret is readable neither in its row nor in the audit', async () => {
  const registry = 'https://ann:hunter2@npm.example/';
  await update({ 'install.npmRegistry': registry });
  expect(settings.current['install.npmRegistry']).toBe(registry);
  const [rows, entries] = [await manager.find(SettingEntity), await manager.find(AuditEntryEntity)];
  expect(entries).toMatchObject([{ after: { value: MASK } }]);
  expect(JSON.stringify([rows, entries])).not.toContain('hunter2');
});

test.each([
  [{ 'limits.sessions': 0 }, 'limits.sessions'],
  [{ 'install.npmRegistry': 'ftp://npm.example' }, 'install.npmRegistry'],
  [{ nameSeperator: '_' }, 'nameSeperator'],
])('%j is refused by name, with the rest of its patch', async (patch, name) => {
  await expect(update({ maxNameLength: 32, ...patch })).rejects.toMatchObject({
    code: 'invalid_value',
    message: expect.stringContaining(name),
  });
  expect(await settings.read(manager)).toEqual(DEFAULT_SETTINGS);
});

test('a setting of a later release is ignored and kept', async () => {
  await manager.insert(SettingEntity, { key: 'later', value: database.secrets.seal('1') });
  await update({ maxNameLength: 32 });
  expect(settings.current).toEqual({ ...DEFAULT_SETTINGS, maxNameLength: 32 });
  expect(await manager.existsBy(SettingEntity, { key: 'later' })).toBe(true);
});
