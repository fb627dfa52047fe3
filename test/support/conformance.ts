import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import pLimit from 'p-limit';
import type { Scenario } from './conformance-client.ts';
import { serve } from './loopback.ts';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const SUITE = pathOf('../../node_modules/@modelcontextprotocol/conformance/dist/index.js');

/** The server that the suite expects; flags in its header. */
export const CONFORMANCE_FIXTURE = pathOf('../fixtures/conformance/main.mjs');

type Side = 'server' | 'client';

export interface ConformanceResult {
  passed: string[];
  /** The messages of the failing checks, by scenario. */
  failed: Record<string, string[]>;
  /** Likewise for checks that only warn, which the suite does not count against a scenario. */
  warned: Record<string, string[]>;
  /** Those that it runs without scoring them, and that have no failure or warning. */
  unscoredPassed: string[];
}

/** Runs the official suite against the URL, and reports on the scenarios that the revision scores. */
export const runConformance = (url: string, revision: string) => run('server', revision, '--url', url);

/** Runs its client scenarios. `play` is given them one at a time, and resolves with whether the client has succeeded. */
export async function runClientConformance(revision: string, play: (scenario: Scenario) => Promise<boolean>) {
  const inTurn = pLimit(1);
  const plays: Promise<boolean>[] = [];
  const player = await serve(async (request, response) => {
    const scenario = (await json(request)) as Scenario;
    plays.push(inTurn(play, scenario));
    response.writeHead((await plays.at(-1).catch(() => false)) ? 200 : 500).end();
  });
  const command = `"${process.execPath}" "${pathOf('conformance-command.mjs')}" ${player.url}`;
  const result = await run('client', revision, '--command', command, '--timeout', '170000').finally(player.close);
  await Promise.all(plays);
  return result;
}

async function run(side: Side, revision: string, ...args: string[]): Promise<ConformanceResult> {
  const folder = await mkdtemp(join(tmpdir(), 'toolway-conformance-'));
  try {
    const scenarios = await scoredScenarios(side, revision);
    const { stderr } = await suite(side, ...args, '--requirements', revision, '--output-dir', folder);
    const checksOf = await readChecks(folder);

    const isClean = (name: string) => !checksOf.get(name).some(({ status }) => ['FAILURE', 'WARNING'].includes(status));
    const unscoredPassed = [...checksOf.keys()].filter((name) => !scenarios.includes(name) && isClean(name));
    const result: ConformanceResult = { passed: [], failed: {}, warned: {}, unscoredPassed };
    for (const scenario of scenarios) {
      const checks = checksOf.get(scenario) ?? [{ id: 'no result', status: 'FAILURE', errorMessage: stderr }];
      const [failures, warnings] = [messagesOf(checks, 'FAILURE'), messagesOf(checks, 'WARNING')];
      if (failures.length > 0) result.failed[scenario] = failures;
      else result.passed.push(scenario);
      if (warnings.length > 0) result.warned[scenario] = warnings;
    }
    return result;
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function scoredScenarios(side: Side, revision: string): Promise<string[]> {
  const { stdout, stderr } = await suite('list', '--requirements', revision);
  const list = new RegExp(`^${side} scenarios.*\\n((?: {2}- .+\\n)+)`, 'im').exec(stdout)?.[1];
  if (!list) throw new Error(`The suite lists no ${side} scenarios for ${revision}: ${stderr}`);
  return list.match(/\S+$/gm);
}

/** The suite writes a folder for each scenario, named `[server-]<scenario>-<time>`, and leaves it empty if that throws. */
async function readChecks(folder: string) {
  const checksOf = new Map();
  for (const path of await readdir(folder, { recursive: true })) {
    const scenario = /^(?:server-)?(.+)-\d{4}-\d\d-\d\dT.+checks\.json$/.exec(path)?.[1];
    if (scenario) checksOf.set(scenario, JSON.parse(await readFile(join(folder, path), 'utf8')));
  }
  return checksOf;
}

const messagesOf = (checks, status: string): string[] =>
  checks
    .filter((check) => check.status === status)
    .map(({ id, errorMessage, description }) => `${id}: ${errorMessage ?? description}`);

/** The exit code is no error here: it is 1 whenever a scenario fails. */
async function suite(...args: string[]) {
  const child = spawn(process.execPath, [SUITE, ...args], { env: {}, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  // When it crashes, it prints its source, which is one line.
  return { stdout, stderr: stderr.slice(-2000) };
}
