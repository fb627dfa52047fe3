import { spawn } from 'node:child_process';
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isAlive, stopCommands, toolway } from './support/command.ts';
import { prepareStorage } from './support/database.ts';
import { startHub, stopHubs } from './support/hub.ts';
import { program, recorded, watch } from './support/supervision.ts';
import { until } from './support/upstreams.ts';

const posix = process.platform === 'win32' ? describe.skip : describe;

/** A wrapper, a shell, and a server that ignores SIGTERM and a closed stdin. */
function stubborn(prefix = '') {
  const { entry, ...record } = recorded('--stubborn');
  const shell = program('shell', '"$@"; true');
  const wrapper = program('wrapper', `${prefix} "${shell}" "$@"; true`);
  return { ...record, entry: { command: wrapper, args: [entry.command, ...entry.args] } };
}

posix('nothing is left of a stubborn server', () => {
  let hub;
  beforeAll(async () => {
    hub = await startHub();
  });
  afterAll(stopHubs);

  test.each([
    ['is disabled', (entry) => hub.apply({ mcpServers: { s: { ...entry, enabled: false } } })],
    ['is deleted', () => hub.apply({ mcpServers: {} })],
    ['is restarted', () => watch(hub, 's').order('restart')],
    ['idles out', (entry) => hub.apply({ mcpServers: { s: { ...entry, startOnDemand: true, idleTimeoutMs: 1 } } })],
    ['loses its wrapper', () => process.kill(watch(hub, 's').report().pid, 'SIGKILL')],
    ['has its hub stopped', () => hub.stop()],
  ])('that %s', async (_, act) => {
    const { entry, pids } = stubborn();
    await hub.apply({ mcpServers: { s: entry } });
    await hub.ready('s');
    const tree = [watch(hub, 's').report().pid, ...pids()];
    expect(tree.filter(isAlive)).toHaveLength(2);
    await act(entry);
    await until(() => !tree.some(isAlive));
  });
});

posix('after a hub is killed', () => {
  let storage;
  const pagePath = async () =>
    join(storage.dataDir, 'processes', (await readdir(join(storage.dataDir, 'processes')))[0]);

  async function run(mcpServers, printed) {
    await writeFile(join(storage.dataDir, 'mcp_settings.json'), JSON.stringify({ mcpServers }));
    const { dataDir: cwd, variables } = storage;
    const hub = toolway(['start', '--data-dir', cwd], { cwd, variables });
    await hub.printed(printed);
    return hub;
  }

  beforeEach(async () => {
    storage = await prepareStorage();
  });
  afterEach(async () => {
    await stopCommands();
    await storage.dispose();
  });

  test('its next start ends what it left, whether or not that kept its variables and its process group', async () => {
    const servers = [stubborn(), stubborn('env -i'), stubborn(process.platform === 'linux' ? 'setsid' : '')];
    const first = await run({ ...servers.map(({ entry }) => entry) }, /(ready.*){3}/s);
    const left = servers.flatMap(({ pids }) => pids());
    await first.stop('SIGKILL');
    expect(left.filter(isAlive)).toHaveLength(3);

    const second = await run({}, /running at/);
    expect(left.filter(isAlive)).toEqual([]);
    await second.stop();
    expect(await readdir(join(storage.dataDir, 'processes'))).toEqual([]);
  });

  test('a process that has come by one of its pids is not touched', async () => {
    const { entry, pids, alive } = recorded();
    await (await run({ s: entry }, /ready/)).stop('SIGKILL');
    await until(() => alive().length === 0);

    const bystander = spawn('sleep', ['60'], { detached: true });
    const page = await readFile(await pagePath(), 'utf8');
    expect(page).toContain(`"${pids()[0]}@`);
    await writeFile(await pagePath(), page.replace(`"${pids()[0]}@`, `"${bystander.pid}@`));
    await run({}, /running at/);
    expect(isAlive(bystander.pid)).toBe(true);
    bystander.kill();
  });

  test('the processes of a hub that still runs on the same data directory are not touched', async () => {
    const { entry, alive } = recorded();
    await run({ s: entry }, /ready/);
    const other = await prepareStorage();
    await cp(join(storage.dataDir, 'processes'), join(other.dataDir, 'processes'), { recursive: true });
    await startHub({ storage: other });
    expect(alive()).toHaveLength(1);
    await stopHubs();
    await other.dispose();
  });
});
