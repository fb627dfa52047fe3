import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { VERSION } from '@toolway/environment';
import { parseArgsStringToArgv } from 'string-argv';
import { createProgram } from '../apps/cli/src/program.ts';
import { cliOn } from './support/cli.ts';
import { ROOT, TOOLWAY } from './support/command.ts';
import { fixture, startHub, stopHubs } from './support/hub.ts';
import { until } from './support/upstreams.ts';

const MANUAL = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => readFileSync(join(ROOT, path), 'utf8'))
  .join('\n');

let hub;
let cli;

const allOf = (command) => [command, ...command.commands.flatMap(allOf)];

/** The whole help, with what is added after it. */
function helpOf(command): string {
  let text = '';
  command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
  return text;
}

/** Throws unless the words, up to what a shell would take for itself, are a valid command. It runs nothing. */
async function parse(line: string): Promise<void> {
  const program = await createProgram(line.split(' ')[0]);
  for (const command of allOf(program)) {
    command.configureOutput({ writeErr: () => undefined });
    if (command.commands.length === 0) command.action(() => undefined);
  }
  program.parse(parseArgsStringToArgv(line.replace(/ +(<|>|>>|#|\|) .*/, '')), { from: 'user' });
}

beforeAll(async () => {
  hub = await startHub({ config: { mcpServers: { files: fixture(), 'my notes': { ...fixture(), enabled: false } } } });
  const { dataDir } = hub.storage;
  cli = cliOn(dataDir, { PATH: `${dataDir}${delimiter}${process.env.PATH}` });
  writeFileSync(join(dataDir, 'toolway'), `#!/bin/sh\nexec "${process.execPath}" "${TOOLWAY}" "$@"\n`, { mode: 0o700 });
});
afterAll(stopHubs);

test('the version, the help, and a slip', async () => {
  expect(await cli.ok('-v')).toBe(`${VERSION}\n`);
  expect(await cli.ok('help start')).toMatch(/-h, --host.*Examples:/s);
  await cli.fails('statsu', 2, /Did you mean status/);
  await cli.fails('list --jsno', 2, /Did you mean --json/);
  await cli.fails('start --daemon -f', 2, /cannot be used with/);
});

test('every command has examples, and those of the help and the manual are valid', async () => {
  const program = await createProgram();
  for (const command of program.createHelp().visibleCommands(program)) {
    if (command.name() !== 'help') expect(helpOf(command)).toContain('Examples:');
  }
  const lines = [...[MANUAL, ...allOf(program).map(helpOf)].join('\n').matchAll(/^ *toolway (.*)$/gm)];
  expect(lines.length).toBeGreaterThan(50);
  for (const [, line] of lines) await parse(line);
  await expect(parse('keys add --al')).rejects.toThrow();
});

test('a command that the manual names within a sentence exists, with its flags', async () => {
  const program = await createProgram();
  const faultOf = (line: string) => {
    let command = program;
    for (const word of line.split(' ').filter((one) => /^(--)?[a-z][a-z-]*$/.test(one))) {
      if (word.startsWith('--')) {
        if (word !== '--help' && !command.options.some(({ long }) => long === word)) return line;
      } else if (command.commands.length > 0) {
        command = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
        if (!command) return line;
      }
    }
    return [];
  };
  const lines = Array.from(MANUAL.matchAll(/`toolway ([^`\n]+)`/g), ([, line]) => line.replace(/ -- .*/, ''));
  expect(lines.length).toBeGreaterThan(20);
  expect([...lines, 'keys make', 'keys add --al'].flatMap(faultOf)).toEqual(['keys make', 'keys add --al']);
});

test.each(['--help', 'status', 'list'])('%s loads none of what makes the hub slow to start', async (words) => {
  const spy =
    "import { registerHooks } from 'node:module'; registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) });";
  const variables = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(spy)}` };
  const { code, stderr } = await cli.run(words, { variables });
  const packages = new Set(Array.from(stderr.matchAll(/node_modules\/((?:@[^/]+\/)?[^/]+)/g), ([, name]) => name));
  expect([code, [...packages].sort()]).toEqual([0, ['commander', 'fast-string-truncated-width']]);
});

/** Completion offers nothing rather than keep a shell waiting for a hub that is slow. */
async function firstAnswerOf(complete) {
  let output;
  await until(async () => (output = await complete()).trim());
  return output;
}

test.each([
  [['sta'], ['start', 'status']],
  [
    ['servers', 're'],
    ['restart', 'remove'],
  ],
  [
    ['servers', 'restart', '--wait', ''],
    ['files', 'my notes'],
  ],
  [['servers', 'disconnect', 'f'], ['files']],
  [['logs', '--le'], ['--level']],
  [
    ['users', 'add', 'ann', '--role', 'a'],
    ['admin', 'auditor'],
  ],
  [['tool-use', 'call-tool', '--server', 'f'], ['files']],
  [['settings', 'get', 'calls.ti'], ['calls.timeoutMs']],
  [['logs', '--data-dir', 'nowhere', ''], []],
])('%j is completed to %j', async (words, expected) => {
  const complete = () => cli.ok(['__complete', '--', ...words]);
  const output = await (expected.length > 0 ? firstAnswerOf(complete) : complete());
  expect(output.split('\n').filter(Boolean)).toEqual(expected);
});

const SHELL_TRIALS = {
  bash: `eval "$(toolway completion bash)"; COMP_WORDS=(toolway logs m); COMP_CWORD=2; _toolway; eval "echo \${COMPREPLY[0]}"`,
  zsh: `compdef() {}; compadd() { print -l \${(P)2} }; eval "$(toolway completion zsh)"; words=(toolway logs m); CURRENT=3; _toolway`,
  fish: `toolway completion fish | source; complete -C 'toolway logs m'`,
};

for (const [shell, script] of Object.entries(SHELL_TRIALS)) {
  const isHere = process.platform !== 'win32' && spawnSync(shell, ['--version']).status === 0;
  (isHere ? test : test.skip)(`the script for ${shell} completes a name with a space`, async () => {
    const complete = async () => (await promisify(execFile)(shell, ['-c', script], { env: cli.env })).stdout;
    expect(await firstAnswerOf(complete)).toBe('my notes\n');
  });
}
