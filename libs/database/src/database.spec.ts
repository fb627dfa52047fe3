import { useDatabases } from '../../../test/support/open-databases.ts';

const databases = useDatabases(afterAll);
let storage, database, dataSource;

beforeAll(async () => {
  storage = await databases.storage();
  database = await databases.open(storage);
  dataSource = database.dataSource;
});

test('concurrent transactions neither lose a write nor commit one of another that fails', async () => {
  await dataSource.query('CREATE TABLE counter AS SELECT 0 AS value; CREATE TABLE marks (n integer)');
  const numbers = [...Array(60).keys()];
  const fails = (n) => n % 3 === 0;
  const transactions = numbers.map((n) =>
    dataSource.transaction(async (manager) => {
      const [{ value }] = await manager.query('SELECT value FROM counter FOR UPDATE');
      await manager.query('INSERT INTO marks VALUES ($1)', [n]);
      await manager.query('UPDATE counter SET value = $1', [value + 1]);
      if (fails(n)) await manager.query('SELECT 1 / 0');
    }),
  );
  const alone = numbers.map((n) => dataSource.query('INSERT INTO marks VALUES ($1)', [100 + n]));
  await Promise.allSettled([...transactions, ...alone]);

  expect(await dataSource.query('SELECT value FROM counter')).toEqual([{ value: 40 }]);
  expect((await dataSource.query('SELECT n FROM marks ORDER BY n')).map(({ n }) => n)).toEqual([
    ...numbers.filter((n) => !fails(n)),
    ...numbers.map((n) => 100 + n),
  ]);
});

test('queries go on after many have failed', async () => {
  for (let n = 0; n < 300; n++)
    await expect(dataSource.query('SELECT 1 / $1', [0])).rejects.toThrow('division by zero');
  expect(await dataSource.query('SELECT 1 AS n')).toEqual([{ n: 1 }]);
});

test('a value of megabytes comes back whole', async () => {
  const text = `'; 时间 🙂 \\ "`.repeat(300_000);
  const [row] = await dataSource.query('SELECT $1::text AS text', [text]);
  expect(row.text === text).toBe(true);
});

test('tables go to our own schema, and vectors of any length work there', async () => {
  await dataSource.query(`CREATE TABLE points (v vector); INSERT INTO points VALUES ('[3,4]'), ('[1,2,3]')`);
  expect(await dataSource.query(`SELECT v <-> '[0,0]' AS far FROM toolway.points WHERE vector_dims(v) = 2`)).toEqual([
    { far: 5 },
  ]);
  expect(await dataSource.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([]);
});

test('closing lets work under way finish, and rolls back work that hangs', async () => {
  await dataSource.query('CREATE TABLE closing (what text)');
  const finishing = dataSource.query(`INSERT INTO closing VALUES ('finished')`);
  const inserted = Promise.withResolvers();
  void dataSource.transaction(async (manager) => {
    await manager.query(`INSERT INTO closing VALUES ('hung')`);
    inserted.resolve();
    await new Promise(() => undefined);
  });
  await inserted.promise;
  const waiting = dataSource.transaction((manager) => manager.query('SELECT 1')).catch(() => undefined);
  await Promise.all([database.close(), finishing, waiting]);
  expect(await database.isReachable()).toBe(false);

  database = await databases.open(storage);
  dataSource = database.dataSource;
  expect(await dataSource.query('SELECT what FROM closing')).toEqual([{ what: 'finished' }]);
});
