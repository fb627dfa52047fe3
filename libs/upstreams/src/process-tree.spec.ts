import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { jest } from '@jest/globals';
import { cleanUp, connect, FIXTURE, fixture, open, script, stdio, until } from '../../../test/support/upstreams.ts';
import { ProcessTable, readProcessTable, readPs } from './process-table.ts';
import { ProcessTree } from './process-tree.ts';

afterEach(async () => {
  jest.restoreAllMocks();
  await cleanUp();
});

const posix = process.platform === 'win32' ? test.skip : test;
const linux = process.platform === 'linux' ? test : test.skip;

const alive = async (...pids) => [...(await readProcessTable()).byPid.keys()].filter((pid) => pids.includes(pid));

async function pidsIn(output, count) {
  const pids = () => output.flatMap((line) => (line.startsWith('pid ') ? Number(line.slice(4)) : []));
  await until(() => pids().length === count);
  return pids();
}

posix('a server gets a closed stdin, then SIGTERM, then SIGKILL', async () => {
  const { upstream, output } = await open(
    script(`
      process.stdin.resume().on('end', () => console.error('stdin closed'));
      process.on('SIGTERM', () => console.error('SIGTERM'));
      setInterval(() => {}, 1000);
      console.error('pid ' + process.pid);`),
  );
  const [pid] = await pidsIn(output, 1);
  await upstream.close();
  expect(output.slice(1)).toEqual(['stdin closed', 'SIGTERM']);
  expect(await alive(pid)).toEqual([]);
});

posix('a stubborn server under a wrapper and a shell is ended, and no other server is', async () => {
  const shell = ['-c', 'echo "pid $$" >&2; "$0" "$1" --stubborn; true', process.execPath, FIXTURE];
  const wrapper = `require('child_process').spawn('sh', ${JSON.stringify(shell)}, { stdio: 'inherit', detached: true })`;
  const [{ upstream, output, json }, other] = await Promise.all([connect(script(wrapper)), connect(fixture())]);
  const pids = [upstream.pid, ...(await pidsIn(output, 1)), await json('pid')];
  expect(await alive(...pids)).toHaveLength(3);
  await upstream.close();
  expect(await alive(...pids)).toEqual([]);
  expect(await other.json('pid')).toBe(other.upstream.pid);
});

posix('what a crashed server leaves behind is ended, though it holds the pipes open', async () => {
  const line = 'sleep 120 & echo "pid $!" >&2; exec "$0" "$1"';
  const { upstream, output, call } = await connect(stdio('sh', ['-c', line, process.execPath, FIXTURE]));
  const [pid] = await pidsIn(output, 1);
  await expect(call('crash')).rejects.toThrow('was lost');
  expect((await upstream.closed).message).toContain('exited with code 1');
  await until(async () => (await alive(pid)).length === 0);
});

linux('a daemon that has left both its parent and its process group is ended', async () => {
  const line = '(setsid sleep 120 & echo "pid $!" >&2); exec "$0" "$1"';
  const { upstream, output } = await connect(stdio('sh', ['-c', line, process.execPath, FIXTURE]));
  const [pid] = await pidsIn(output, 1);
  expect(await alive(pid)).toEqual([pid]);
  await upstream.close();
  expect(await alive(pid)).toEqual([]);
});

posix('when the process table cannot be read, the whole process group is still ended', async () => {
  const line = 'sleep 120 & echo "pid $!" >&2; exec "$0" "$1"';
  const { upstream, output } = await connect(stdio('sh', ['-c', line, process.execPath, FIXTURE]));
  const [pid] = await pidsIn(output, 1);
  jest.spyOn(ProcessTree.prototype, 'membersIn').mockRejectedValue(new Error('too many open files'));
  await upstream.close();
  await until(async () => (await alive(upstream.pid, pid)).length === 0);
  expect(output.at(-1)).toContain('could not be stopped cleanly: too many open files');
});

posix(
  "a stranger that has come by a crashed server's pid, and leads a group of that number, is not touched",
  async () => {
    const { upstream, call } = await connect(fixture());
    const stranger = spawn('sleep', ['120'], { detached: true });
    const { membersIn } = ProcessTree.prototype;
    // No test can have the system reuse a pid, so the table says that it has.
    jest.spyOn(ProcessTree.prototype, 'membersIn').mockImplementation(function ({ byPid }) {
      const { pid } = upstream;
      const reused = (entry) => (entry.pid === stranger.pid && !byPid.has(pid) ? { ...entry, pid, group: pid } : entry);
      return membersIn.call(this, new ProcessTable([...byPid.values()].map(reused)));
    });
    const kill = jest.spyOn(process, 'kill').mockReturnValue(true);
    await call('crash').catch(() => undefined);
    await upstream.close();
    stranger.kill();
    expect(kill).not.toHaveBeenCalled();
  },
);

posix('a server that is closed or times out while it starts is ended', async () => {
  const closed = (await open(fixture(['--hang']))).upstream;
  const late = (await open(fixture(['--hang']), { startTimeoutMs: 50 })).upstream;
  await closed.close();
  await expect(closed.ready).rejects.toThrow('The hub closed the connection.');
  await expect(late.ready).rejects.toThrow('within 50 ms');
  await until(async () => (await alive(closed.pid, late.pid)).length === 0);
});

(existsSync('/bin/ps') && process.platform === 'linux' ? test : test.skip)(
  'ps, which macOS is read by, tells what /proc does',
  async () => {
    const { upstream } = await connect(fixture());
    const [byProc, byPs] = [
      (await readProcessTable()).byPid.get(upstream.pid),
      (await readPs()).find(({ pid }) => pid === upstream.pid),
    ];
    expect(byPs).toMatchObject({ parent: process.pid, group: byProc.group });
    expect(byPs.residentBytes / byProc.residentBytes).toBeCloseTo(1, 0);
    expect(Math.abs(byPs.cpuMs - byProc.cpuMs)).toBeLessThanOrEqual(1000);
    expect(byPs.started).toBeGreaterThan(Date.now() - 120_000);
  },
);
