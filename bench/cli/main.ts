// How long the command takes, against a bare Node. docs/cli.md gives the method. Fails if a target is missed.
import { spawnSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ECHO_SERVER } from '../relay/gateways.ts';
import { report } from '../relay/report.ts';
import { median } from '../search/median.ts';

const SERVERS = 5;
const WARM_UPS = 3;
const ROUNDS = 31;
const TARGET = 4;
const TOOLWAY = fileURLToPath(new URL('../../dist/apps/cli/src/main.js', import.meta.url));

const folder = await mkdtemp(join(tmpdir(), 'toolway-bench-'));
const env = { PATH: process.env.PATH, PORT: '0', TOOLWAY_EMBEDDINGS: 'off', TOOLWAY_DATA_DIR: folder };

/** From the spawn to the exit, in milliseconds. */
function time(args: string[], expected: RegExp): number {
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, env, encoding: 'utf8' });
  const ms = performance.now() - began;
  if (status !== 0 || !expected.test(stdout)) throw new Error(`${args.join(' ')} failed:\n${stdout}${stderr}`);
  return ms;
}

function measure(): void {
  const rounds = Array.from({ length: WARM_UPS + ROUNDS }, () => ({
    bare: time(['-e', '0'], /^$/),
    '--help': time([TOOLWAY, '--help'], /Examples/),
    status: time([TOOLWAY, 'status'], new RegExp(`${SERVERS} ready`)),
  })).slice(WARM_UPS);
  const bare = median(rounds.map((round) => round.bare));
  for (const command of ['--help', 'status'] as const) {
    const ms = median(rounds.map((round) => round[command]));
    report(`toolway ${command}, × of node -e 0`, ms / bare, TARGET, `(${ms.toFixed(0)} ms against ${bare.toFixed(0)})`);
  }
}

try {
  const entry = { command: process.execPath, args: [ECHO_SERVER, '10'] };
  const mcpServers = Object.fromEntries(Array.from({ length: SERVERS }, (_, at) => [`s${at}`, entry]));
  await writeFile(join(folder, 'mcp_settings.json'), JSON.stringify({ mcpServers }));
  time([TOOLWAY, 'start', '--daemon'], /in the background/);
  try {
    measure();
  } finally {
    time([TOOLWAY, 'stop'], /^$/);
  }
} finally {
  await rm(folder, { recursive: true });
}
