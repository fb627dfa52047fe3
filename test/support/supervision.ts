import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ServersService } from '@toolway/servers';
import { ControlsService, ReportsService } from '@toolway/supervision';
import { isAlive } from './command.ts';
import { call, fixture, type TestHub } from './hub.ts';
import { until } from './upstreams.ts';

export const QUICK_PROBES = { probeIntervalMs: 50, probeTimeoutMs: 500 };

const folder = mkdtempSync(join(tmpdir(), 'toolway-supervision-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** A fixture's entry, with what its processes have recorded. */
export function recorded(...args: string[]) {
  const path = join(folder, randomUUID());
  const lines = (word: string) =>
    (existsSync(path) ? readFileSync(path, 'utf8') : '')
      .split('\n')
      .flatMap((line) => (line.startsWith(`${word} `) ? line.slice(word.length + 1) : []));
  const pids = () => lines('start').map(Number);
  return {
    entry: fixture('--record', path, ...args),
    pids,
    alive: () => pids().filter(isAlive),
    echoes: () => lines('echo'),
  };
}

/** A shell script of this name, and its path. */
export function program(name: string, source: string): string {
  const path = join(mkdtempSync(join(folder, 'bin-')), name);
  writeFileSync(path, `#!/bin/sh\n${source}\n`, { mode: 0o755 });
  return path;
}

/** A server as an admin sees and controls it. */
export function watch(hub: TestHub, name: string) {
  const idOf = () => hub.app.get(ServersService).current.find((server) => server.name === name).id;
  const reports = () => hub.app.get(ReportsService).instancesOf(idOf());
  return {
    reports,
    report: () => reports()[0],
    log: (instanceId = '0') => hub.app.get(ReportsService).logOf(idOf(), instanceId),
    order: (verb: 'start' | 'stop' | 'restart', more = {}) =>
      hub.app.get(ControlsService)[verb]({ serverId: idOf(), ...more }),

    /** Waits until its instances are in these states, and gives the first one's report as it was then. */
    async becomes(...states: string[]) {
      let seen;
      await until(() => (seen = reports()).map(({ state }) => state).join() === states.join());
      return seen[0];
    },
  };
}

export const pidOf = async (client, server: string) => Number(await call(client, `${server}-pid`));

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, at) => make(at));
