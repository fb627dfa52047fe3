import { mkdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { ServersService } from '@toolway/servers';
import { PASSWORD_HASH, startApiHub } from './support/api.ts';
import { prepareBareStorage, prepareStorage } from './support/database.ts';
import { bearer, fixture, namesOf, offering, startHub, stopHubs } from './support/hub.ts';
import { describeOnServer } from './support/open-databases.ts';
import { pidOf } from './support/supervision.ts';
import { until } from './support/upstreams.ts';

const users = [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }];
const bearerKeys = [{ name: 'all', token: 'all-key', accessType: 'all' }];
const idle = (more = {}) => ({ command: 'never-run', enabled: false, ...more });
const serverNames = (hub) => hub.app.get(ServersService).current.map(({ name }) => name);
const comesToHave = (hub, ...names) => until(() => serverNames(hub).join() === names.join());

describe('a running hub', () => {
  let hub;
  let version = 0;
  const textOf = (servers, more = {}) =>
    `${JSON.stringify({ mcpServers: { kept: fixture(), ...servers }, users, bearerKeys, ...more }, undefined, 2)}\n// ${++version}`;
  const save = (servers, more?) => writeFile(hub.configPath, textOf(servers, more));
  const fileStatus = async () => (await hub.admin.get('status')).configFile;

  beforeAll(async () => {
    hub = await startApiHub({
      config: { mcpServers: { kept: fixture() }, bearerKeys },
      variables: { TOOLWAY_LOG_LEVEL: '' },
    });
    await hub.ready();
  });
  afterAll(stopHubs);

  test('serves a saved server, tells its clients, and leaves the others their process', async () => {
    const client = await hub.connect('/mcp', bearer('all-key'));
    let announcements = 0;
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => void announcements++);
    const pid = await pidOf(client, 'kept');
    await save({ added: offering('tool') });
    await until(async () => announcements > 0 && (await namesOf(client)).includes('added-tool'));
    expect(await pidOf(client, 'kept')).toBe(pid);
  });

  test('says what the file defines, also when the file only repeats what the hub has', async () => {
    const { admin } = hub;
    const marks = async () => [
      (await admin.get('servers/kept')).inFile,
      (await admin.get('groups/own')).inFile,
      (await admin.get('settings/sources')).inFile,
    ];
    await save({});
    await hub.reload();
    await admin.put('groups/own', {});
    expect(await marks()).toEqual([true, false, []]);
    const { revision } = await admin.get('status');
    await save({}, { groups: [{ name: 'own' }], systemConfig: { language: 'en' } });
    await hub.reload();
    expect([await marks(), (await admin.get('status')).revision]).toEqual([[true, true, ['language']], revision]);
  });

  test('follows a save by rename, again and again', async () => {
    for (const name of ['a', 'b']) {
      await writeFile(`${hub.configPath}.tmp`, textOf({ [name]: idle() }));
      await rename(`${hub.configPath}.tmp`, hub.configPath);
      await comesToHave(hub, name, 'kept');
    }
    expect(await fileStatus()).toEqual({ path: hub.configPath, applied: true, problems: [], notes: [] });
  });

  test('follows a link whose folder is swapped, as a ConfigMap is', async () => {
    const at = (name) => join(hub.storage.dataDir, name);
    const relink = async (target, link) => {
      await symlink(target, `${link}.tmp`);
      await rename(`${link}.tmp`, link);
    };
    for (const name of ['c', 'd']) {
      await mkdir(at(`..${name}`));
      await writeFile(at(`..${name}/config.json`), textOf({ [name]: idle() }));
    }
    await relink('..c', at('..data'));
    await relink('..data/config.json', hub.configPath);
    await comesToHave(hub, 'c', 'kept');
    await relink('..d', at('..data'));
    await comesToHave(hub, 'd', 'kept');
    expect(await readFile(hub.configPath, 'utf8')).toContain('"d"');
  });

  test.each([
    ['half written', () => writeFile(hub.configPath, '{\n  "mcpServers": {\n    "kept": { "comm'), /line 3, column 15/],
    ['empty', () => writeFile(hub.configPath, ''), /it is empty/],
    ['gone', () => rm(hub.configPath), /there is no such file/],
  ])('changes nothing while the file is %s, says why, and takes it up once it is mended', async (_, spoil, cause) => {
    await save({ before: idle() });
    await comesToHave(hub, 'before', 'kept');
    await spoil();
    await until(async () => cause.test((await fileStatus()).problems.join()));
    expect(hub.log.findLast(({ msg }) => msg === 'Config file not applied')).toMatchObject({
      level: 'warn',
      problems: [expect.stringMatching(cause)],
    });
    expect([(await fileStatus()).applied, serverNames(hub)]).toEqual([false, ['before', 'kept']]);

    await save({ after: idle() });
    await comesToHave(hub, 'after', 'kept');
    await until(async () => (await fileStatus()).applied);
  });

  test('audits a save under the name of the file, with no secret', async () => {
    const entry = (secret) => ({ s: idle({ args: ['--token', `${secret}-arg`], env: { TOKEN: secret } }) });
    const updates = () => hub.admin.items('audit?action=server.update&target=s');
    await save(entry('first-secret'));
    await comesToHave(hub, 'kept', 's');
    await save(entry('second-secret'));
    await until(async () => (await updates()).length > 0);
    expect(await updates()).toMatchObject([
      { actorKind: 'file', actorName: hub.configPath, changed: ['connection.args', 'connection.env.TOKEN'] },
    ]);
    expect(JSON.stringify([await hub.admin.items('audit'), hub.log])).not.toMatch(/(first|second)-secret/);
  });

  test('takes a new log level at once', async () => {
    const applications = () => hub.log.filter(({ msg }) => msg === 'Config file applied').length;
    await hub.apply(JSON.parse(textOf({}).replace(/\/\/ \d+$/, '')));
    const before = applications();
    await hub.apply({ users, systemConfig: { logging: { level: 'warn' } } });
    expect(applications()).toBe(before);
    await hub.apply({ users });
    expect(applications()).toBe(before + 1);
  });

  test('says that another database needs a restart', async () => {
    const { notes } = await hub.apply({
      users,
      systemConfig: { smartRouting: { dbUrl: 'postgres://127.0.0.1/other' } },
    });
    expect(notes).toEqual([expect.stringContaining('at the next start')]);
  });
});

describeOnServer('replicas', () => {
  const storages = [];
  afterAll(async () => {
    await stopHubs();
    for (const storage of storages) await storage.dispose();
  });

  test('take a save that goes back, but not the old copy of one that is behind', async () => {
    const versionOf = (name) => ({ users, mcpServers: { [name]: idle() } });
    storages.push(await prepareStorage(), await prepareBareStorage(), await prepareBareStorage());
    const variables = { ...storages[0].variables, TOOLWAY_SECRET_KEY: 'ab'.repeat(32) };
    const replica = (storage) => startHub({ config: versionOf('one'), isReplica: true, storage, variables });
    const [ahead, behind] = [await replica(storages[1]), await replica(storages[2])];
    const save = async (hub, name) => {
      await writeFile(hub.configPath, JSON.stringify(versionOf(name)));
      return (await hub.reload()).applied;
    };

    expect([await save(ahead, 'two'), await save(ahead, 'three'), await save(behind, 'two')]).toEqual([
      true,
      true,
      false,
    ]);
    await comesToHave(behind, 'three');
    expect(await save(ahead, 'one')).toBe(true);
    await comesToHave(behind, 'one');
  });
});
