import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, run, stopCommands } from '../support/command.ts';
import { bearer, fixture, textOf } from '../support/hub.ts';
import { nodeRelease, outputOf } from '../support/programs.ts';
import { tinyModel } from '../support/tiny-model.ts';
import { until } from '../support/upstreams.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const INSTALL_MS = 1_800_000;
/** It names the last commit, so what is not committed is tested by the tarball alone. */
const GIT_URL = `git+${pathToFileURL(ROOT).href.replace(/\/$/, '')}`;
/** With the checkout's programs on it, a build would work that fails for users. */
const USER_PATH = process.env.PATH.split(delimiter)
  .filter((folder) => !folder.startsWith(join(ROOT, 'node_modules')))
  .join(delimiter);

let scratch: string;

/** Under `npm run --silent`, npm would inherit that and hide the refusal that a test reads. */
const env = { ...process.env, PATH: USER_PATH, npm_config_loglevel: 'notice' };
const npm = (args: string[], cwd = scratch) => outputOf('npm', args, { cwd, env });

async function newFolder(files: Record<string, string | Buffer> = {}) {
  const folder = await mkdtemp(join(scratch, 'a folder '));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  return folder;
}

/** A first start in an empty home. It uses each part that is loaded by its path: console, database and model. */
async function expectToWork(command: string, PATH: string) {
  const cwd = await newFolder({ 'mcp_settings.json': JSON.stringify({ mcpServers: { a: fixture() } }) });
  const variables = { PATH, TOOLWAY_EMBEDDINGS: 'local', TOOLWAY_EMBEDDING_MODEL: await newFolder(tinyModel()) };
  const hub = run(command, ['start'], { cwd, variables });
  const url = await hub.printed(/running at (\S+)/);

  const page = await (await fetch(`${url}/servers`, { headers: { accept: 'text/html' } })).text();
  const script = await fetch(`${url}/${/src="(main[^"]*\.js)"/.exec(page)[1]}`);
  expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);
  await script.arrayBuffer();
  expect((await fetch(`${url}/api/docs`, { method: 'HEAD' })).status).toBe(200);

  const headers = { ...bearer(await hub.printed(/MCP key +(\S+)/)), ...STATELESS };
  const call = async (name, args) =>
    textOf((await post(`${url}/mcp/$smart`, toolCall(name, args), headers)).json.result);
  expect(await call('call_tool', { toolName: 'a-echo', arguments: { text: 'hi' } })).toBe('hi');
  await until(async () => JSON.parse(await call('search_tools', { query: 'rain' })).metadata.mode === 'hybrid', 60_000);

  await outputOf(command, ['stop'], { cwd, env: { PATH, HOME: cwd } });
  expect(await hub.exitCode).toBe(0);
  expect(hub.stderr).not.toContain('"level":"error"');
}

beforeAll(async () => (scratch = await mkdtemp(join(tmpdir(), 'toolway-install-'))));
afterEach(stopCommands);
afterAll(() => rm(scratch, { recursive: true, force: true }), INSTALL_MS);

describe('installed globally from the tarball', () => {
  let prefix: string;

  beforeAll(async () => {
    const tarball = (await npm(['pack', '--silent', '--pack-destination', scratch], ROOT)).trim();
    prefix = await newFolder();
    await npm(['install', '--global', '--prefix', prefix, join(scratch, tarball)]);
  }, INSTALL_MS);

  test.each(['20.19.0', '22.12.0', '24.18.1'])(
    'it works on Node %s',
    async (version) => expectToWork(join(prefix, 'bin', 'toolway'), dirname(await nodeRelease(version, scratch))),
    INSTALL_MS,
  );
});

describe('from the git URL', () => {
  test(
    'it works as a dependency of a project',
    async () => {
      const project = await newFolder({ 'package.json': '{}' });
      await npm(['install', GIT_URL], project);
      await expectToWork(join(project, 'node_modules', '.bin', 'toolway'), USER_PATH);
    },
    INSTALL_MS,
  );

  test(
    'a global install, which npm would leave broken, is refused with a command that works',
    async () => {
      const prefix = await newFolder();
      const command = join(prefix, 'bin', 'toolway');
      const install = (what: string) => npm(['install', '--global', '--prefix', prefix, what]);
      await expect(install(GIT_URL)).rejects.toThrow(`npm install --global "$(npm pack --silent '${GIT_URL}`);
      expect(existsSync(command)).toBe(false);

      await install((await npm(['pack', '--silent', GIT_URL])).trim());
      await expectToWork(command, USER_PATH);
    },
    INSTALL_MS,
  );
});
