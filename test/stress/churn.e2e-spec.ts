import { randomUUID } from 'node:crypto';
import { fstatSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ChangesService } from '@toolway/changes';
import { ServersService } from '@toolway/servers';
import { ReportsService } from '@toolway/supervision';
import fc from 'fast-check';
import { isAlive } from '../support/command.ts';
import { call, startHub, stopHubs } from '../support/hub.ts';
import { program, recorded, times } from '../support/supervision.ts';
import { until } from '../support/upstreams.ts';

const SEED = Number(process.env.SEED ?? 20_261_226);
const STEPS = 1000;
const CALLERS = 8;
const CALL_TIMEOUT_MS = 20_000;
const actor = { kind: 'system', name: 'churn' } as const;

const { entry, pids, alive, echoes } = recorded();
const wrapper = program('wrapper', '"$@"; true');

const KINDS = [
  { connection: entry },
  { connection: { command: wrapper, args: [entry.command, ...entry.args, '--stubborn'] } },
  { connection: entry, instances: [{ id: 'a' }, { id: 'b' }] },
  { connection: entry, startOnDemand: true, idleTimeoutMs: 100 },
  { connection: entry, isolation: 'session', maxIsolated: 2 },
  { connection: { ...entry, maxConcurrency: 1 } },
];

const steps = fc.sample(
  fc.record({
    act: fc.constantFrom('kill', 'kill', 'edit', 'edit', 'disable', 'delete'),
    at: fc.noBias(fc.nat(KINDS.length - 1)),
    pauseMs: fc.noBias(fc.nat(400)),
  }),
  { seed: SEED, numRuns: STEPS },
);

function isChannel(descriptor: string): boolean {
  try {
    return !fstatSync(Number(descriptor)).isFile();
  } catch {
    // The one with which the folder was read.
    return false;
  }
}

/** Plain files are left out: the embedded database keeps each table's open once it has used it. */
const handles = () => ({
  files: readdirSync('/dev/fd').filter(isChannel).length,
  resources: process.getActiveResourcesInfo().filter((kind) => /Timeout|Pipe|Process/.test(kind)).length,
});

afterAll(stopHubs);

test(`${STEPS} kills, edits, disables and deletes under load leave no orphan, hung call, repeat or handle`, async () => {
  const systemConfig = { calls: { timeoutMs: CALL_TIMEOUT_MS } };
  const hub = await startHub({ config: { mcpServers: {}, systemConfig } });
  const servers = hub.app.get(ServersService);
  const write = (work) => hub.app.get(ChangesService).write(actor, work);
  const find = (at) => servers.current.find(({ name }) => name === `s${at}`);
  const save = (at, more = {}) => {
    const { connection, ...kind } = KINDS[at];
    const env = { EDITION: randomUUID() };
    const server = { id: randomUUID(), name: `s${at}`, ...kind, ...find(at), enabled: true };
    return write((change) =>
      servers.save(change, [{ ...server, connection: { type: 'stdio', ...connection, env }, ...more }]),
    );
  };
  const remove = (...ids) => write((change) => servers.remove(change, ids));

  const clients = await Promise.all(times(3, () => hub.connect()));
  const answered = [];
  const faults = [];
  let refused = 0;

  async function churn(script) {
    let isOver = false;
    const callers = times(CALLERS, async (caller) => {
      for (let serial = caller; !isOver; serial++) {
        const text = randomUUID();
        const [client, name] = [clients[caller % clients.length], `s${serial % KINDS.length}`];
        try {
          if (serial % 5 === 0) await call(client, `${name}-sleep`, { ms: 100 });
          else if ((await call(client, `${name}-echo`, { text })) === text) answered.push(text);
          else faults.push('a wrong answer');
        } catch (error) {
          // Anything else, a timeout above all, is a call that was left hanging.
          if (/Unknown tool|is not running|before it answered|are taken|was withdrawn/.test(error.message)) refused++;
          else faults.push(error.message);
        }
        await sleep(10);
      }
    });
    for (const { act, at, pauseMs } of script) {
      const server = find(at);
      if (!server?.enabled || act === 'edit') await save(at);
      if (act === 'disable') await save(at, { enabled: false });
      else if (act === 'delete') await remove(find(at).id);
      else if (act === 'kill') {
        const pid = hub.app
          .get(ReportsService)
          .instancesOf(find(at).id)
          .find((one) => one.pid)?.pid;
        if (pid && isAlive(pid)) process.kill(pid, 'SIGKILL');
      }
      await sleep(pauseMs);
    }
    isOver = true;
    await Promise.all(callers);
    await remove(...servers.current.map(({ id }) => id));
    await until(() => alive().length === 0);
    // Long enough for the clients' idle connections to close.
    await sleep(6000);
    return handles();
  }

  const early = await churn(steps.slice(0, 50));
  const late = await churn(steps.slice(50));
  const ran = new Set(echoes());
  console.log({ seed: SEED, processes: pids().length, answered: answered.length, refused, early, late });

  expect(faults).toEqual([]);
  expect(hub.log.filter(({ level }) => level === 'error')).toEqual([]);
  expect(echoes()).toHaveLength(ran.size);
  expect(answered.filter((text) => !ran.has(text))).toEqual([]);
  expect(answered.length).toBeGreaterThan(STEPS);
  expect(late.files).toBeLessThanOrEqual(early.files);
  expect(late.resources).toBeLessThanOrEqual(early.resources);
}, 1_200_000);
