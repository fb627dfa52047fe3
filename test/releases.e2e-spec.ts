import { ENTITIES } from '../apps/hub/src/entities.ts';
import { ENGINE_VERSION } from '../libs/database/src/embedded/cluster.ts';
import { MIGRATIONS } from '../migrations/index.ts';
import { apiAt } from './support/api.ts';
import { dumpOf, onDatabase, restoreWith } from './support/backups.ts';
import { bearer, call, namesOf, startHub, stopHubs } from './support/hub.ts';
import { useDatabases } from './support/open-databases.ts';
import { breaksOf, interfaceOf } from './support/release/interface.ts';
import { countsIn, fingerprintsOf, readRelease, releasedVersions } from './support/release/releases.ts';
import { SAMPLE_VARIABLES } from './support/release/sample.ts';

const databases = useDatabases(afterAll);

describe.each(releasedVersions().map(readRelease))(
  'release $version',
  ({ storage, surfaces, sample, dump, backup }) => {
    test('has its migrations still, unedited and first', async () => {
      const released = Object.entries(storage.migrations);
      expect(Object.entries(await fingerprintsOf(MIGRATIONS.slice(0, released.length)))).toEqual(released);
    });

    // A hub has no code that reads another engine's files. Whoever adds it tests it here, on a folder of this engine.
    test('has the embedded engine of today, so that its data directories open', () => {
      expect(ENGINE_VERSION).toBe(storage.engine);
    });

    const LOADS = {
      database: ({ dataSource }) => dataSource.query(`CREATE EXTENSION IF NOT EXISTS vector SCHEMA public; ${dump}`),
      backup: (connection, environment) => restoreWith(connection, environment, backup),
    };

    describe.each(Object.keys(LOADS))('its %s', (kind) => {
      let rows, hub, admin;

      beforeAll(async () => {
        const place = await databases.storage();
        place.variables.TOOLWAY_SECRET_KEY = sample.secretKey;
        await onDatabase(place, LOADS[kind]);
        // Before a hub runs, which deletes what has expired since.
        const database = await databases.open(place, { entities: ENTITIES, migrations: MIGRATIONS });
        rows = countsIn(await dumpOf(database.dataSource));
        await database.close();

        hub = await startHub({ config: sample.config, storage: place, variables: SAMPLE_VARIABLES });
        const { token } = await apiAt(hub.url).post('auth/login', { username: 'root', password: sample.password });
        admin = apiAt(hub.url, token);
      });
      afterAll(stopHubs);

      test('loses no row in the migrations', () => {
        const lasting = Object.entries(storage.rows).filter(([table]) => !table.startsWith('replica'));
        expect(lasting.filter(([table, count]) => !(rows[table] >= count))).toEqual([]);
      });

      test.each(Object.entries(sample.lists))('shows the same %s', async (path, items) => {
        const found = await admin.items(`${path}?limit=1000`);
        expect(items.map(({ id }) => found.find((one) => one.id === id))).toMatchObject(items);
      });

      test('shows the same settings, to an API token of then', async () => {
        expect(await apiAt(hub.url, sample.keys.api).get('settings')).toMatchObject(sample.settings);
      });

      test('gives each key what it had, under the same names, and a server its secret', async () => {
        await hub.ready('warehouse');
        expect(await namesOf(await hub.connect('/mcp', bearer(sample.keys.all)))).toEqual(
          expect.arrayContaining(sample.tools),
        );
        const narrow = await hub.connect('/mcp/support', bearer(sample.keys.narrow));
        expect(await namesOf(narrow)).toEqual(['w-echo', 'w-env']);
        expect(JSON.parse(await call(narrow, 'w-env'))).toMatchObject(sample.sealed);
        await expect(hub.connect('/mcp', bearer(sample.keys.revoked))).rejects.toMatchObject({ code: 401 });
      });

      if (kind === 'database') {
        describe('is behind an interface with no breaking change', () => {
          let present;
          beforeAll(async () => (present = await interfaceOf(hub, sample.keys.all)));

          test.each(Object.keys(surfaces))('in %s', (name) => {
            expect(breaksOf(surfaces[name], present[name])).toEqual([]);
          });
        });
      }
    });
  },
);
