import { CallLog } from '@toolway/activity';
import { hashToken } from '@toolway/auth';
import { Database } from '@toolway/database';
import { ENTITIES } from '../apps/hub/src/entities.ts';
import { MIGRATIONS } from '../migrations/index.ts';
import { bearer, fixture, startHub, stopHubs, textOf } from './support/hub.ts';
import { useDatabases } from './support/open-databases.ts';

/** The database's own bookkeeping, which is read before any entity can be. */
const BOOKKEEPING = ['installation', 'migrations', 'retired_keys'];

async function tablesOf(dataSource): Promise<string[]> {
  const rows = await dataSource.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'toolway'`);
  return rows.map(({ tablename }) => tablename).sort();
}

describe('the migrations', () => {
  const databases = useDatabases(afterAll);
  let dataSource;
  const differences = async () => (await dataSource.driver.createSchemaBuilder().log()).upQueries.map((q) => q.query);

  beforeAll(async () => {
    ({ dataSource } = await databases.open(await databases.storage(), { entities: ENTITIES, migrations: MIGRATIONS }));
  });

  test('yield the tables of the entities, and no others', async () => {
    const described = dataSource.entityMetadatas.map(({ tableName }) => tableName);
    expect(await tablesOf(dataSource)).toEqual([...described, ...BOOKKEEPING].sort());
  });

  test('yield the columns, constraints and indexes of the entities, and no others', async () => {
    expect(await differences()).toEqual([]);
  });

  test("put no table outside the hub's schema", async () => {
    const others = `SELECT tablename FROM pg_tables WHERE schemaname NOT IN ('toolway', 'pg_catalog', 'information_schema')`;
    expect(await dataSource.query(others)).toEqual([]);
  });

  test('can be undone and run again', async () => {
    for (let left = MIGRATIONS.length; left > 0; left--) await dataSource.undoLastMigration();
    expect(await tablesOf(dataSource)).toEqual(BOOKKEEPING);
    expect(await differences()).not.toEqual([]);
    await dataSource.runMigrations();
    expect(await differences()).toEqual([]);
  });
});

describe('the stored rows', () => {
  afterAll(stopHubs);

  const SECRETS = {
    argument: 'secret-in-an-argument',
    env: 'secret-in-env',
    replaced: 'secret-that-was-replaced',
    commandLine: 'secret-in-a-command-line',
    url: 'secret-in-a-url',
    header: 'secret-in-a-header',
    mirror: 'secret-of-a-mirror',
    token: 'secret-token-of-a-key',
    password: 'secret-admin-password',
    plainPassword: 'secret-password-in-the-file',
  };
  const configWith = (token: string) => ({
    mcpServers: {
      local: { ...fixture(), env: { TOKEN: token } },
      pasted: { command: `run --token ${SECRETS.commandLine}`, args: [SECRETS.argument], enabled: false },
      remote: { url: `http://127.0.0.1:9/${SECRETS.url}`, headers: { 'X-Key': SECRETS.header }, enabled: false },
    },
    users: [{ username: 'ann', password: SECRETS.plainPassword }],
    bearerKeys: [{ name: 'ci', token: SECRETS.token, accessType: 'all' }],
    systemConfig: { install: { npmRegistry: `http://me:${SECRETS.mirror}@127.0.0.1:9/` } },
  });
  let hub;
  const dump: Record<string, string> = {};

  beforeAll(async () => {
    hub = await startHub({ config: configWith(SECRETS.replaced), variables: { ADMIN_PASSWORD: SECRETS.password } });
    expect(await hub.apply(configWith(SECRETS.env))).toMatchObject({ applied: true, problems: [] });
    await hub.ready();
    const client = await hub.connect('/mcp', bearer(SECRETS.token));
    expect(JSON.parse(textOf(await client.callTool({ name: 'local-env' }))).TOKEN).toBe(SECRETS.env);
    await hub.app.get(CallLog).flush();

    const { dataSource } = hub.app.get(Database);
    for (const table of await tablesOf(dataSource)) {
      const rows = await dataSource.query(`SELECT to_json(one)::text AS row FROM "${table}" AS one`);
      dump[table] = rows.map(({ row }) => row).join('\n');
    }
  });

  test('hold the definitions, their audit and the call', () => {
    expect(dump.servers).toContain('"remote"');
    expect(dump.settings).toContain('install.npmRegistry');
    expect(dump.audit_entries).toContain('server.update');
    expect(dump.applied_file).toContain('mcp_settings.json');
    expect(dump.calls).toContain('"env"');
  });

  test('hold no secret, whether in clear or in base64', () => {
    const holders = Object.entries(dump).flatMap(([table, rows]) => {
      const decoded = (rows.match(/[\w+/-]{16,}/g) ?? []).map((run) => Buffer.from(run, 'base64').toString());
      const text = rows + decoded.join();
      return [...Object.values(SECRETS), hub.key].filter((one) => text.includes(one)).map((one) => `${table}: ${one}`);
    });
    expect(holders).toEqual([]);
  });

  test('hold keys and passwords as hashes', () => {
    expect(dump.keys).toContain(hashToken(SECRETS.token));
    expect(dump.keys).toContain(hashToken(hub.key));
    expect(dump.users).toMatch(/"password_hash":"\$2b\$/);
  });
});
