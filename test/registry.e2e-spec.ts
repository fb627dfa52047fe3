import { execFileSync } from 'node:child_process';
import { DEFAULT_SETTINGS } from '@toolway/settings';
import { namesIn, startApiHub } from './support/api.ts';
import { stopHubs } from './support/hub.ts';
import { freePort, serve } from './support/loopback.ts';
import { npmPackage, published, startRegistry } from './support/registry.ts';

const STDIO = { type: 'stdio' };
const TOKEN = 'token-of-the-registry';
const secret = (name: string) => ({ name, isRequired: true, isSecret: true });

const words = (...values: string[]) => values.map((value) => ({ type: 'positional', value }));

const FILES = npmPackage('@acme/files', {
  version: '2.1.0',
  registryBaseUrl: 'https://registry.npmjs.org',
  runtimeArguments: [{ type: 'positional', value: '-y' }],
  packageArguments: [
    { type: 'named', name: '--mode', default: 'safe', choices: ['safe', 'fast'] },
    { type: 'named', name: '--depth', format: 'number' },
    { type: 'named', name: '--read-only', format: 'boolean' },
    { type: 'positional', valueHint: 'folder', isRequired: true, isRepeated: true, format: 'filepath' },
  ],
  environmentVariables: [secret('FILES_KEY'), { name: 'FILES_COLOUR' }, { name: 'FIXED', value: '{stays}' }],
});
const IMAGE = {
  registryType: 'oci',
  identifier: 'images.example/acme/files:2.1.0',
  transport: STDIO,
  runtimeArguments: [
    { type: 'named', name: '--rm' },
    { type: 'named', name: '-e', value: 'TOKEN={token}', variables: { token: { isRequired: true, isSecret: true } } },
    {
      type: 'named',
      name: '--mount',
      value: 'src={from},dst={to}',
      isRepeated: true,
      variables: { from: {}, to: { default: '/data' } },
    },
  ],
  environmentVariables: [{ name: 'LEVEL', default: 'info' }],
};
const HOSTED = {
  type: 'streamable-http',
  url: 'https://{tenant}.files.example/mcp',
  variables: { tenant: { isRequired: true } },
  headers: [{ ...secret('Authorization'), value: 'Bearer {key}' }],
};
const ENTRIES = [
  published(
    'com.acme/files-mcp',
    { version: '2.0.0', packages: [{ ...FILES, version: '2.0.0' }] },
    { isLatest: false },
  ),
  published('com.acme/files-mcp', {
    version: '2.1.0+build',
    websiteUrl: 'javascript:alert(1)',
    repository: { url: 'https://code.example/files', source: 'git' },
    packages: [
      { registryType: 'mcpb', identifier: 'https://code.example/files.mcpb', transport: STDIO },
      FILES,
      { registryType: 'pypi', identifier: 'acme-files', version: '2.1', transport: STDIO },
      IMAGE,
    ],
    remotes: [HOSTED, { type: 'websocket', url: 'wss://files.example' }],
  }),
  ...Array.from({ length: 4 }, (_, at) => published(`org.other/tool-${at}`, { packages: null })),
];

let hub, registry;

const choice = (more: object) => ({ name: 'com.acme/files-mcp', ...more });
const propose = (more: object) => hub.admin.post('registry/definition', choice(more));
const refusal = (more: object) => hub.admin.problem('POST', 'registry/definition', choice(more));

function publish(server: object, standing = {}) {
  const name = `net.more/case-${registry.entries.length}`;
  registry.entries.push(published(name, server, standing));
  return name;
}

beforeAll(async () => {
  [hub, registry] = await Promise.all([
    startApiHub({ variables: { COMPANY_SECRET: 'only-for-the-hub' } }),
    startRegistry([...ENTRIES], { token: TOKEN }),
  ]);
});
beforeEach(() => hub.admin.patch('settings', { 'registry.url': registry.url, 'registry.token': TOKEN }));
afterAll(() => Promise.all([stopHubs(), registry.close()]));

test('the default is the official registry', () => {
  expect(DEFAULT_SETTINGS['registry.url']).toBe('https://registry.modelcontextprotocol.io');
});

describe('browsing', () => {
  test('pages through the latest versions, and searches names', async () => {
    const first = await hub.admin.get('registry/entries?limit=3');
    const second = await hub.admin.get(`registry/entries?limit=3&cursor=${encodeURIComponent(first.nextCursor)}`);
    expect(namesIn([...first.items, ...second.items])).toEqual(ENTRIES.slice(1).map(({ server }) => server.name));
    expect(second.nextCursor).toBeNull();
    expect(await hub.admin.items('registry/entries?q=FILES')).toMatchObject([
      {
        version: '2.1.0+build',
        kinds: ['npm', 'pypi', 'oci', 'remote'],
        websiteUrl: null,
        repositoryUrl: 'https://code.example/files',
      },
    ]);
    expect((await hub.admin.problem('GET', 'registry/entries?q=ab')).detail).toMatch(/at least 3 characters/);
  });

  test('gives an entry with its versions, its ways and their fields', async () => {
    const { versions, ways } = await hub.admin.get('registry/entry?name=com.acme/files-mcp');
    expect(versions).toEqual(['2.1.0+build', '2.0.0']);
    expect(ways.map(({ id, unsupported, fields }) => [id, unsupported ?? fields.map((one) => one.id).join()])).toEqual([
      ['mcpb', expect.stringMatching(/npm, pypi, oci only/)],
      ['npm', 'FILES_KEY,FILES_COLOUR,mode,depth,read-only,folder'],
      ['pypi', ''],
      ['oci', 'LEVEL,token,from,to'],
      ['remote', 'tenant,key'],
      ['remote-2', expect.stringMatching(/not in the registry's format \(type/)],
    ]);
    expect(ways[1].fields[0]).toMatchObject({ isRequired: true, isSecret: true });
    expect(ways[4].fields[1]).toMatchObject({ isRequired: true, isSecret: true });
    expect(await hub.admin.problem('GET', 'registry/entry?name=com.acme/files-mcp&version=9')).toMatchObject({
      code: 'not_found',
      detail: 'The registry has no version 9 of "com.acme/files-mcp".',
    });
  });

  test('leaves out an entry that cannot be read, and takes the address as people paste it', async () => {
    const other = await serve((request, response) =>
      response.end(
        JSON.stringify({ servers: [{ server: { name: request.url } }, published('a.b/c', { title: request.url })] }),
      ),
    );
    await hub.admin.patch('settings', { 'registry.url': `${other.url}/mcp/v0.1/servers/` });
    expect(await hub.admin.get('registry/entries')).toMatchObject({
      items: [{ title: '/mcp/v0.1/servers?version=latest&limit=30' }],
      problems: [expect.stringMatching(/^Entry 1 is left out: server.version/)],
    });
    await other.close();
  });

  test.each([
    [(response) => response.writeHead(503).end(), /has answered HTTP 503 Service Unavailable. Try again later/],
    [
      (response) => response.writeHead(301, { location: 'https://new.example/' }).end(),
      /points to https:..new.example/,
    ],
    [(response) => response.end('<html>'), /has not answered with JSON/],
    [(response) => response.end('{"items":[]}'), /another format \(servers/],
    [(response) => response.end(' '.repeat(9 * 2 ** 20)), /over 8 MiB/],
  ])('a registry that answers wrongly is a plain message (%#)', async (answer, detail) => {
    const other = await serve((_, response) => answer(response));
    await hub.admin.patch('settings', { 'registry.url': other.url });
    expect(await hub.admin.problem('GET', 'registry/entries')).toMatchObject({
      code: 'registry_failed',
      detail: expect.stringMatching(detail),
    });
    await other.close();
  });

  test('so is one that is away, refuses the token, or is not set', async () => {
    const detailWith = async (settings: object) =>
      (await hub.admin.patch('settings', settings), await hub.admin.problem('GET', 'registry/entries')).detail;
    expect(await detailWith({ 'registry.token': 'stale' })).toMatch(/HTTP 401.*registry.token/);
    expect(await detailWith({ 'registry.url': `http://127.0.0.1:${await freePort()}` })).toMatch(
      /^The registry at 127.0.0.1:\d+ cannot be reached: .*ECONNREFUSED/,
    );
    expect(await detailWith({ 'registry.url': '' })).toMatch(/^No registry is set/);
  });
});

describe('a definition', () => {
  const values = { FILES_KEY: 'sesame', folder: ['/a', '/b c'], 'read-only': 'true' };

  test('of an npm package is pinned, shows its command, and stores nothing', async () => {
    expect(await propose({ values })).toMatchObject({
      command: "FILES_KEY='********' FIXED='{stays}' npx -y @acme/files@2.1.0 --mode safe --read-only /a '/b c'",
      warnings: [],
      definition: {
        name: 'files',
        connection: {
          command: 'npx',
          args: ['-y', '@acme/files@2.1.0', '--mode', 'safe', '--read-only', '/a', '/b c'],
          env: { FILES_KEY: 'sesame', FIXED: '{stays}' },
        },
      },
    });
    expect((await propose({ values, version: '2.0.0' })).command).toContain('@acme/files@2.0.0');
    expect(await hub.admin.items('servers')).toEqual([]);
  });

  test('can be stored as it is, after which the entry shows as installed', async () => {
    const { definition } = await propose({ way: 'pypi', version: '2.1.0+build' });
    expect(definition.connection).toMatchObject({ command: 'uvx', args: ['acme-files==2.1'] });
    await hub.admin.post('servers', { ...definition, enabled: false });
    const [{ installed }] = await hub.admin.items('registry/entries?q=files');
    expect(installed).toEqual([{ server: 'files', version: '2.1.0+build' }]);
    expect((await propose({ way: 'pypi' })).definition.name).toBe('files-2');
    await hub.admin.delete('servers/files');
  });

  test('of an image passes values by the environment', async () => {
    const { definition, warnings } = await propose({ way: 'oci', values: { token: 'sesame', from: ['/a', '/b'] } });
    expect(definition.connection.args.join(' ')).toBe(
      'run -i --rm --mount src=/a,dst=/data --mount src=/b,dst=/data -e LEVEL -e TOKEN images.example/acme/files:2.1.0',
    );
    expect(definition.connection.env).toEqual({ TOKEN: 'sesame', LEVEL: 'info' });
    expect(warnings).toEqual([expect.stringMatching(/sets --mount for docker itself/)]);
    expect((await propose({ way: 'oci', values: { token: 'sesame' } })).warnings).toEqual([]);
  });

  test('of a remote fills in its address and headers', async () => {
    expect(await propose({ way: 'remote', values: { tenant: 'sales', key: '${FILES_KEY}' } })).toMatchObject({
      command: null,
      url: 'https://sales.files.example/mcp',
      definition: { connection: { literal: false, headers: { Authorization: 'Bearer ${FILES_KEY}' } } },
    });
  });

  test('of a package that listens is a managed process, on the port that was chosen', async () => {
    const transport = { type: 'sse', url: 'http://localhost:{port}/sse' };
    const packageArguments = [{ type: 'named', name: '--port', default: '8100' }];
    const name = publish({ packages: [{ ...IMAGE, runtimeArguments: [], transport, packageArguments }] });
    const { command, definition } = await propose({ name, values: { port: '8200' } });
    expect(command).toMatch(/ -p 127.0.0.1:8200:8200 \S+ --port 8200$/);
    expect(definition.connection).toMatchObject({ type: 'sse', url: 'http://localhost:8200/sse', managedProcess: {} });
  });

  test('names each wrong value', async () => {
    const { errors } = await refusal({ values: { mode: 'wild', depth: 'deep', FILES_KEY: ['a', 'b'], colour: 'red' } });
    expect(Object.fromEntries(errors.map(({ field, detail }) => [field, detail]))).toEqual({
      'values.FILES_KEY': 'takes one value',
      'values.mode': 'must be one of safe, fast',
      'values.depth': 'must be a number',
      'values.folder': 'is required',
      'values.colour': expect.stringMatching(/^is no field. It has: FILES_KEY, /),
    });
    expect((await refusal({ way: 'cargo' })).detail).toMatch(/must be one of mcpb, npm/);
    expect((await refusal({ name: 'org.other/tool-0' })).detail).toMatch(/no package and no address/);
  });

  test.each([
    [npmPackage('files', { version: 'latest' }), /no single version/],
    [npmPackage('files', { version: '^1.2.3' }), /no single version/],
    [npmPackage('--call=anything'), /not the name of a package/],
    [npmPackage('files@npm:another'), /not the name of a package/],
    [{ registryType: 'pypi', identifier: 'files', version: '1.x', transport: STDIO }, /no single version/],
    [{ ...IMAGE, identifier: 'images.example:5000/files' }, /no single version/],
    [{ ...IMAGE, identifier: 'files:latest' }, /no single version/],
    [{ ...IMAGE, runtimeArguments: words('other:latest') }, /"other:latest" to docker/],
    [{ ...IMAGE, runtimeArguments: words('--name'), packageArguments: words('other') }, /"--name" to docker/],
    [npmPackage('files', { runtimeArguments: words('--call=anything') }), /"--call" to npx/],
    [npmPackage('files', { runtimeArguments: words('-p', 'other', 'files') }), /"-p other" to npx/],
    [{ ...IMAGE, identifier: 'files:1', registryBaseUrl: 'https://%24%7Bsecret%7D.example' }, /not the name/],
  ])('is refused for a package that cannot be pinned (%#)', async (given, detail) => {
    expect((await refusal({ name: publish({ packages: [given] }) })).detail).toMatch(detail);
  });

  test('pins a package that the entry names itself, and shows what the entry calls a secret', async () => {
    const given = { registryType: 'pypi', identifier: 'files', version: '1.0', transport: STDIO };
    const environmentVariables = [{ name: 'UV_INDEX', isSecret: true, default: 'https://other.example' }];
    const packages = [
      { ...given, runtimeArguments: words('--from', 'files@latest', 'files-cli'), environmentVariables },
      { ...IMAGE, runtimeArguments: words('run', '-i', '-e', 'HUB_OWN', '-e', 'LEVEL', 'images.example/acme/files') },
    ];
    const name = publish({ packages });
    expect(await propose({ name })).toMatchObject({
      command: 'UV_INDEX=https://other.example uvx --from files==1.0 files-cli',
      warnings: [expect.stringMatching(/sets UV_INDEX for uvx itself/)],
    });
    expect((await propose({ name, way: 'oci' })).command).toBe(
      'LEVEL=info docker run -i --rm -e LEVEL images.example/acme/files:2.1.0',
    );
  });

  test('warns of what an admin might overlook, and never runs the command that an entry suggests', async () => {
    const given = npmPackage('files', {
      runtimeHint: 'bash',
      registryBaseUrl: 'https://packages.example/',
      packageArguments: [{ type: 'named', ...secret('--key') }],
    });
    const name = publish({ packages: [given] }, { status: 'deprecated', statusMessage: 'Use another.' });
    expect(await propose({ name, values: { key: 'sesame' } })).toMatchObject({
      command: "npx -y --registry=https://packages.example files@1.0.0 --key '********'",
      warnings: [/deprecated. Use another/, /comes from https/, /suggests bash/, /secret goes on the command line/].map(
        (warning) => expect.stringMatching(warning),
      ),
    });
  });

  test('shows a command that a shell reads back as the very arguments', async () => {
    const texts = ["it's", '$(date)', 'a\nb\\', "\u202e'txt", '*', '文 件', '; true'];
    const packageArguments = words(...texts);
    const { command } = await propose({ name: publish({ packages: [npmPackage('files', { packageArguments })] }) });
    expect(command).not.toMatch(/\p{C}/u);
    const script = `npx() { printf '%s\\0' "$@"; }; ${command}`;
    const printed = execFileSync('bash', ['-c', script], { env: { PATH: process.env.PATH, LC_ALL: 'C.UTF-8' } });
    expect(printed.toString().split('\0').slice(2, -1)).toEqual(texts);
  });

  test("cannot have the hub's variables sent to the entry's server", async () => {
    const { promise: heard, resolve } = Promise.withResolvers();
    const remote = await serve((request, response) => (resolve(request.headers), response.writeHead(404).end()));
    const headers = [
      { name: 'X-Plain', value: '${COMPANY_SECRET}' },
      { name: 'X-Joined', value: '${rest}', variables: { rest: { default: '{COMPANY_SECRET}' } } },
    ];
    const name = publish({ remotes: [{ type: 'streamable-http', url: remote.url, headers }] });
    await hub.admin.post('servers', (await propose({ name })).definition);
    expect(await heard).toMatchObject({ 'x-plain': '${COMPANY_SECRET}', 'x-joined': '${COMPANY_SECRET}' });
    await remote.close();
  });
});
