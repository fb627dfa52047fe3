import { prepareServerStorage, TEST_DATABASE_URL, type Storage } from './database.ts';
import { startOwnPostgres } from './own-postgres.ts';

/** An empty database on the server of TEST_DATABASE_URL, or else on one that is started for it and goes with it. */
export async function prepareStorageOnAnyServer(): Promise<Storage> {
  if (TEST_DATABASE_URL) return prepareServerStorage(TEST_DATABASE_URL);
  const postgres = await startOwnPostgres();
  const storage = await prepareServerStorage(postgres.url);
  return {
    ...storage,
    async dispose() {
      await storage.dispose().finally(postgres.remove);
    },
  };
}
