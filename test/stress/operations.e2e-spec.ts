import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { clusterIn, keyFileIn, keyIdOf } from '@toolway/database';
import { namesIn, stdio } from '../support/api.ts';
import { cliOn } from '../support/cli.ts';
import { run, stopCommands, TOOLWAY } from '../support/command.ts';
import { prepareBareStorage, prepareEmbeddedStorage } from '../support/database.ts';
import { startHubProcess } from '../support/hub-process.ts';
import { fixture } from '../support/hub.ts';
import { useDatabases } from '../support/open-databases.ts';
import { prepareStorageOnAnyServer } from '../support/server-storage.ts';

const databases = useDatabases((release) => afterAll(() => stopCommands().then(release)));

async function tokenOf(hub) {
  await hub.admin.post('servers/a/start?wait=ready');
  return JSON.parse(JSON.parse((await hub.call('a-env')).text).result.content[0].text).TOKEN;
}

describe('from a laptop to a server and back, by the commands of docs/operations.md', () => {
  const sharedKey = randomBytes(32);
  let laptop, hub, cli, backup, target, onTarget;

  beforeAll(async () => {
    laptop = await databases.storage(prepareEmbeddedStorage());
    cli = cliOn(laptop.dataDir);
    hub = await startHubProcess(laptop);
    await hub.admin.post('servers', { name: 'a', ...stdio(fixture(), { env: { TOKEN: 'hunter2' } }) });
    expect(await tokenOf(hub)).toBe('hunter2');
    target = await databases.storage(prepareStorageOnAnyServer());
    target.variables.TOOLWAY_SECRET_KEY = sharedKey.toString('hex');
    onTarget = cliOn(target.dataDir, target.variables);
  });

  test('a running hub is backed up to a private file, which is not overwritten unasked', async () => {
    backup = await cli.json('backup');
    expect(backup).toMatchObject({ file: expect.stringMatching(/toolway-\d{8}T\d{6}Z\.jsonl\.gz$/) });
    if (process.platform !== 'win32') expect((await stat(backup.file)).mode & 0o777).toBe(0o600);
    await cli.fails(['backup', backup.file], 1, /exists\. Name another file, or add --replace/);
    await cli.fails('backup nowhere/hub.gz', 1, /there is no such folder/);
    await cli.fails('backup', 2, /only on the hub's machine/, { variables: { TOOLWAY_URL: hub.url } });
  });

  test('a running hub is not taken for the database that the shell names', async () => {
    const variables = { DATABASE_URL: target.variables.DATABASE_URL };
    for (const words of ['backup', 'secret-key rotate']) {
      await cli.fails(words, 1, /does not have the DATABASE_URL of this shell/, { variables });
    }
  });

  test('a bad archive or key is refused before a database is made, and so is a backup of none', async () => {
    const { dataDir } = await databases.storage(prepareBareStorage());
    const fresh = cliOn(dataDir);
    await fresh.fails('restore -', 1, /cut short/, { input: (await readFile(backup.file)).subarray(0, -20) });
    await fresh.fails(['restore', backup.file], 1, `needs the secret key ${backup.keyId}`);
    await fresh.fails('backup', 1, /No hub has run on this database/);
    expect(await readdir(dataDir)).toEqual([]);
  });

  test('a restore is refused under a running hub, but a check is not', async () => {
    await cli.fails(['restore', backup.file, '--replace'], 1, /A hub runs on .* Nothing was changed/);
    expect((await cli.json(['restore', backup.file, '--check'])).archive.rows).toBe(backup.rows);
  });

  test("the archive fills a server's database, under the key of the hub there", async () => {
    const restored = await onTarget.json(['restore', '-', '--secret-key-file', keyFileIn(laptop.dataDir)], {
      input: await readFile(backup.file),
    });
    expect(restored.keyId).toBe(keyIdOf(sharedKey));
    expect(existsSync(clusterIn(target.dataDir))).toBe(false);
    const second = await startHubProcess(target);
    expect(await tokenOf(second)).toBe('hunter2');
    expect(namesIn(await second.admin.items('calls'))).toContain('env');
    await second.stop();
  });

  test('a key in variables is rotated with no hub running, and then the new one is enough', async () => {
    const next = randomBytes(32);
    const variables = {
      TOOLWAY_SECRET_KEY: next.toString('hex'),
      TOOLWAY_PREVIOUS_SECRET_KEY: sharedKey.toString('hex'),
    };
    const rotated = await onTarget.json('secret-key rotate', { variables });
    expect(rotated).toMatchObject({ keyId: keyIdOf(next), retiredKeyId: keyIdOf(sharedKey) });
    target.variables.TOOLWAY_SECRET_KEY = variables.TOOLWAY_SECRET_KEY;
    const second = await startHubProcess(target);
    expect(await tokenOf(second)).toBe('hunter2');
    await second.stop();
  });

  test("after a rotation, an earlier backup replaces the laptop's data and stays under the new key", async () => {
    const variables = { TOOLWAY_SECRET_KEY: sharedKey.toString('hex') };
    await cli.fails('secret-key rotate', 1, /does not have the TOOLWAY_SECRET_KEY of this shell/, { variables });
    const { keyId } = await cli.json('secret-key rotate');
    await cli.ok('servers remove a');
    await hub.stop();

    const piped = run('sh', ['-c', '"$0" "$1" backup - > piped.gz', process.execPath, TOOLWAY], {
      cwd: laptop.dataDir,
      variables: cli.env,
    });
    expect(await piped.exitCode).toBe(0);
    expect((await cli.json('restore piped.gz --check')).archive.keyId).toBe(keyId);

    await cli.fails(['restore', backup.file], 1, /holds a hub's data already/);
    const restored = await cli.run(['restore', backup.file, '--replace', '--json']);
    expect(restored).toMatchObject({ code: 0, stderr: expect.stringContaining('Revoke again') });
    expect(JSON.parse(restored.stdout).keyId).toBe(keyId);
    hub = await startHubProcess(laptop);
    expect(await tokenOf(hub)).toBe('hunter2');
  }, 400_000);

  test("the server's backup, taken with its URL alone, is the way back to the embedded database", async () => {
    await hub.stop();
    const second = await startHubProcess(target);
    await second.admin.post('groups', { name: 'made-on-the-server' });
    const { DATABASE_URL, TOOLWAY_SECRET_KEY } = target.variables;
    const { file } = await cli.json('backup of-server.gz', { variables: { DATABASE_URL } });
    await cli.fails(['restore', file, '--replace'], 1, /Hubs run on this database/, { variables: target.variables });
    await second.stop();

    await writeFile(join(laptop.dataDir, 'server.key'), TOOLWAY_SECRET_KEY);
    await cli.ok(['restore', file, '--replace', '--secret-key-file', 'server.key']);
    hub = await startHubProcess(laptop);
    expect(await tokenOf(hub)).toBe('hunter2');
    expect(namesIn(await hub.admin.items('groups'))).toContain('made-on-the-server');
  }, 400_000);
});
