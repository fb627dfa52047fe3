import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';

const entry = (pid, started = '2026-01-02 03:04:05') => ({ pid, parentPid: 4, started, cpuTime: 1, memRss: 1 });
const HUB = entry(process.pid);

/** Stands in for systeminformation, which repeats its last result for 500 ms and gives an empty list for a failure. */
let running;
let last = { at: 0, list: [] };
async function processes() {
  if (Date.now() - last.at < 500) return last;
  const list = running;
  await sleep(20);
  return (last = { at: Date.now(), list });
}
jest.unstable_mockModule('systeminformation/windows', () => ({ processes }));
const { readWindows } = await import('./process-table.ts');

const pidsNow = async () => (await readWindows()).map(({ pid }) => pid);

describe('on Windows', () => {
  test('a reading is never older than the call for it', async () => {
    running = [HUB, entry(8)];
    expect(await pidsNow()).toEqual([process.pid, 8]);
    running = [HUB, entry(12)];
    expect(await pidsNow()).toEqual([process.pid, 12]);
  });

  test('a reading that failed is not taken to mean that all has ended', async () => {
    running = [];
    await expect(readWindows()).rejects.toThrow('PowerShell');
  });

  test('a start time is read whatever separator the locale has, and a process with none is left out', async () => {
    running = [HUB, entry(8, '2026-01-02 03.04.05'), entry(12, null)];
    const { started } = (await readWindows())[0];
    expect(await readWindows()).toMatchObject([{ started }, { pid: 8, started }]);
  });
});
