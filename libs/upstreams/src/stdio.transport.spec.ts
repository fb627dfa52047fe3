import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { RpcCode } from '@toolway/protocol';
import {
  cleanUp,
  connect,
  failureOf,
  FIXTURE,
  fixture,
  script,
  stdio,
  until,
} from '../../../test/support/upstreams.ts';
import { ProcessLauncher } from './process-launcher.ts';

afterEach(async () => {
  jest.restoreAllMocks();
  await cleanUp();
});

const posix = process.platform === 'win32' ? test.skip : test;

/** A server that shakes hands, and runs `source` with the `id` of every other request. */
const answering = (source) =>
  script(`
    const reply = (id, result) => JSON.stringify({ result, jsonrpc: '2.0', id });
    const lines = require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      if (method === 'initialize') console.log(reply(id, { protocolVersion: '2025-06-18' }));
      else if (method === 'server/discover') console.log(reply(id, {}));
      else if (id) { ${source} }
    });`);

test('the calls of one turn of the event loop go out in one write', async () => {
  const launch = jest.spyOn(ProcessLauncher.prototype, 'launch');
  const { text } = await connect(fixture());
  await text('pid');
  const write = jest.spyOn(launch.mock.results[0].value.child.stdin, 'write');
  await Promise.all(Array.from({ length: 50 }, () => text('pid')));
  expect(write).toHaveBeenCalledTimes(1);
});

test('banners, colours, CRLF and foreign JSON go to the output, and calls work', async () => {
  const { text, output } = await connect(fixture(['--noise']));
  expect(await text('echo', { text: 'a\u009b31mb' })).toBe('a\u009b31mb');
  await until(() => output.includes('fixture: listening on stdio'));
  expect(new Set(output)).toEqual(
    new Set(['Fixture server is running!', '{"level":"info","id":1}', '[1,2]', 'ready', 'fixture: listening on stdio']),
  );
});

test('a byte order mark before a message is ignored', async () => {
  const { call } = await connect(answering(`console.log('\\uFEFF' + reply(id, { ok: true }))`));
  expect((await call('any')).value).toEqual({ ok: true });
});

test('10 MB on stderr, in many lines or in one, comes out in short lines', async () => {
  const { text, output } = await connect(fixture());
  expect(await text('stderr', { text: 'y'.repeat(9999), times: 1000 })).toBe('printed');
  expect(await text('stderr', { text: 'word '.repeat(2_000_000) })).toBe('printed');
  await until(() => output.length === 1001);
  expect(output[0]).toBe(`${'y'.repeat(2000)}…`);
  expect(output[1000]).toMatch(/^(word ){1,60}… \(a long line was left out\)$/);
});

test.each(['stdout', 'stderr'])('a flood of lines on %s is read at a bounded pace, and to its end', async (pipe) => {
  const flood = `process.${pipe}.write('retrying the connection\\n'.repeat(60_000) + 'gave up\\n', () => process.exit(1))`;
  const { call, output } = await connect(answering(flood));
  const began = performance.now();
  await expect(call('any')).rejects.toThrow('lost before it answered');
  expect(performance.now() - began).toBeGreaterThan(1500);
  await until(() => output.at(-1) === 'gave up');
});

test('a reply past the limit fails its call when the id comes last, as the SDK writes it', async () => {
  const server = answering(`console.log(reply(id, { id: 1, text: 'x'.repeat(5000) }))`);
  await expect((await connect(server, { maxMessageBytes: 1024 })).call('any')).rejects.toThrow('more than 1024 bytes');
});

test('a reply that never ends fails its call at the limit when the id comes first', async () => {
  const server = answering(`process.stdout.write('{"id":' + JSON.stringify(id) + ',"result":"' + 'x'.repeat(5000))`);
  await expect((await connect(server, { maxMessageBytes: 1024 })).call('any')).rejects.toThrow('more than 1024 bytes');
});

test('calls to a server that has stopped reading are refused once its backlog is full', async () => {
  const { call } = await connect(answering(`lines.pause(); setInterval(() => {}, 1000); console.log(reply(id, {}))`));
  await call('stop reading');
  call('large', { text: 'x'.repeat(33 * 2 ** 20) }).catch(() => undefined);
  await nextTurn();
  await expect(call('next')).rejects.toThrow('not reading its input');
});

describe('a failure to start', () => {
  const nowhere = join(tmpdir(), 'toolway-no-such-directory');

  test.each([
    ['uvx', 'Install uv (https://docs.astral.sh/uv/)'],
    ['npx', 'Install Node.js (https://nodejs.org/)'],
    ['other', 'Install it'],
  ])('says how to get a missing %s', async (command, remedy) => {
    expect(await failureOf(stdio(command, ['server']), { variables: { PATH: nowhere } })).toBe(
      `The command "${command}" was not found. ${remedy} and put it on the hub's PATH, or give its full path.`,
    );
  });

  test('tells a command line from a command, without quoting its arguments', async () => {
    expect(await failureOf(stdio('server --token hunter22'), { variables: { PATH: nowhere } })).toBe(
      'The command "server …" was not found. Put the program in "command" and the rest in "args".',
    );
  });

  test('names a missing working directory', async () => {
    expect(await failureOf(fixture([], { cwd: nowhere }))).toContain(`working directory ${nowhere} does not exist`);
  });

  posix('names a file that is not executable', async () => {
    expect(await failureOf(stdio(FIXTURE))).toContain('may not be run');
  });

  test('gives the exit code and the last output', async () => {
    expect(await failureOf(fixture(['--exit-at-start', '2']))).toBe(
      'The process exited with code 2. Run its command by hand to see what it needs. Its last output:\nfixture: told to exit at start',
    );
  });

  test('shows neither secrets nor stack frames', async () => {
    const server = script(
      `const { API_KEY, DSN } = process.env;
       console.error('bad', API_KEY, new URL(DSN).password, process.argv.slice(1).join(' '), '\\n    at main (a.js:1)');
       process.exitCode = 3;`,
      { env: { API_KEY: '${GIVEN}', DSN: 'postgres://me:s3cret@db/app' } },
    );
    server.args.push('--', '--token', 'abcd1234', '--verbose');
    expect(await failureOf(server, { variables: { GIVEN: 'sk-12345' } })).toBe(
      'The process exited with code 3. Run its command by hand to see what it needs. Its last output:\nbad *** *** --token *** --verbose',
    );
  });

  test('names a revision that the hub does not speak', async () => {
    expect(await failureOf(fixture(['--revision', '2023-01-01']))).toContain('speaks MCP revision 2023-01-01');
  });
});

test('a crash tells admins the cause, and clients only that the connection was lost', async () => {
  const { upstream, call } = await connect(fixture());
  const lost = {
    code: RpcCode.ServerUnavailable,
    message: 'The connection to the server was lost before it answered.',
  };
  await expect(call('crash')).rejects.toMatchObject(lost);
  await expect(call('pid')).rejects.toMatchObject(lost);
  expect(await upstream.closed).toMatchObject({
    code: 'exited',
    reason: 'The process exited with code 1.',
    output: 'fixture: crashing',
  });
});

posix('a kill is reported by its signal', async () => {
  const { upstream } = await connect(fixture());
  process.kill(upstream.pid, 'SIGKILL');
  expect((await upstream.closed).reason).toBe('The process was ended by SIGKILL.');
});

test('closing fails the calls in flight', async () => {
  const { upstream, call } = await connect(fixture());
  const failed = expect(call('sleep', { ms: 600_000 })).rejects.toThrow('stopped before it answered');
  await upstream.close();
  await failed;
});

test('what a process prints on stdout explains a failed start, and no later failure', async () => {
  expect(await failureOf(script('console.log("Usage: serve FOLDER"); process.exitCode = 2'))).toMatch(
    /exited with code 2.*Its last output:\nUsage: serve FOLDER$/s,
  );
  const { upstream, call, output } = await connect(fixture());
  await call('reply', { result: '"a private result"' }).catch(() => undefined);
  expect(output.join()).toContain('a private result');
  await call('crash').catch(() => undefined);
  expect((await upstream.closed).output).toBe('fixture: crashing');
});
