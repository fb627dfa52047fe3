import { mkdtemp, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hashToken } from '@toolway/auth';
import { Environment } from '@toolway/environment';
import fc from 'fast-check';
import { Findings } from './findings.ts';
import { locateConfigFile } from './locate-config-file.ts';
import { readConfigFile } from './read-config-file.ts';

let folder, path;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'toolway-'));
  path = join(folder, 'saved.json');
});
afterAll(() => rm(folder, { recursive: true }));

const readAt = (at, variables = {}) => readConfigFile({ path: at, named: true }, new Environment({}, variables));

async function read(content, variables = {}) {
  await writeFile(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  const { error, content: { declarations, findings = [] } = {} } = await readAt(path, variables);
  const values = (section) => declarations?.[section].entries.map(({ value }) => value);
  const texts = (kind) => findings.filter((one) => one.kind === kind).map(({ text }) => text);
  return {
    error,
    declared: {
      servers: values('servers'),
      groups: values('groups'),
      users: values('users'),
      keys: values('keys'),
      settings: Object.fromEntries(declarations?.settings.values ?? []),
      databaseUrl: declarations?.databaseUrl,
    },
    problems: texts('problem'),
    notes: texts('note'),
    placed: new Findings([...findings]).sentences('problem'),
  };
}

async function readServer(entry, systemConfig = {}) {
  const { declared, problems, notes } = await read({ mcpServers: { fs: entry }, systemConfig });
  return { server: declared.servers[0], problems, notes };
}

describe('the look-up', () => {
  const locate = async (flags, variables) =>
    locateConfigFile(new Environment(flags, { HOME: folder, ...variables }, folder));

  test('takes the flag, then each variable, then the working directory', async () => {
    const variables = { MCP_HUB_CONFIG_PATH: 'b.json', MCPHUB_SETTING_PATH: 'c.json' };
    const named = (name) => ({ path: join(folder, name), named: true });
    expect(await locate({}, {})).toBeUndefined();
    await writeFile(join(folder, 'mcp_settings.json'), '');
    expect(await locate({ config: 'a.json' }, variables)).toEqual(named('a.json'));
    expect(await locate({}, variables)).toEqual(named('b.json'));
    expect(await locate({}, { MCPHUB_SETTING_PATH: 'c.json' })).toEqual(named('c.json'));
    expect(await locate({}, {})).toEqual({ path: join(folder, 'mcp_settings.json'), named: false });
  });
});

describe('a file as people save it', () => {
  const args = ['C:\\Users\\me\\文档', 'http://127.0.0.1/a'];
  const clean = JSON.stringify({ mcpServers: { 文件: { command: 'run', args } } }, undefined, 2);

  test.each([
    ['nothing special', clean],
    ['a BOM', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['tabs', clean.replaceAll('  ', '\t')],
    ['comments', `// mine\n${clean.replace('"command"', '/* what\nto run */ "command"')} // end`],
    ['trailing commas', clean.replace(/(["\]}])\n/g, '$1,\n')],
    ['escaped letters', clean.replace('文件', '\\u6587\\u4ef6')],
    ['a $schema', clean.replace('{', '{"$schema": "./schema.json",')],
    ['null and empty fields', clean.replace('"command"', '"url": "", "env": null, "headers": {}, "command"')],
  ])('with %s', async (_, text) => {
    const { declared, problems, notes } = await read(text);
    expect(declared.servers).toMatchObject([{ name: '文件', connection: { type: 'stdio', command: 'run', args } }]);
    expect([...problems, ...notes]).toEqual([]);
  });

  test('keeps numbers and booleans in env and args as they are spelled', async () => {
    const { declared } = await read(
      '{"mcpServers": {"a": {"command": "run", "args": [80, ""], "env": {"V": 1.10, "ID": 1234567890123456789, "ON": true, "NONE": ""}}}}',
    );
    expect(declared.servers[0].connection.args).toEqual(['80', '']);
    expect(declared.servers[0].connection.env).toEqual({ V: '1.10', ID: '1234567890123456789', ON: 'true', NONE: '' });
  });

  test('has a repeated name pointed out', async () => {
    const { declared, notes } = await read('{"mcpServers": {"a": {"command": "one"}, "a": {"command": "two"}}}');
    expect(declared.servers).toMatchObject([{ connection: { command: 'two' } }]);
    expect(notes).toEqual(['mcpServers.a is written twice, and the last one counts.']);
  });

  test('has a Windows path pointed out whose backslashes pass for escapes', async () => {
    const { notes } = await read('{"mcpServers": {"a": {"command": "C:\\tools\\run.exe"}}}');
    expect(notes).toEqual([expect.stringMatching(/^mcpServers.a.command .* write each backslash as \\\\\.$/)]);
  });
});

describe('a file that cannot be used', () => {
  test.each([
    ['{\n  "mcpServers": {}\n  "users": []\n}', 'line 3, column 3: a comma is missing'],
    ['\ufeff{\r\n  "mcpServers": {\r\n', 'line 3, column 1: a closing } is missing'],
    ['{"mcpServers": {"a": {"command": "C:\\Users"}}}', 'line 1, column 34: this text has a lone backslash'],
    ['{"mcpServers": {"a": {"command": "ru', 'line 1, column 34: this text has no closing quote'],
    ["{'mcpServers': {}}", 'line 1, column 2: this is not JSON'],
    ['{“mcpServers”: {}}', 'line 1, column 2: this has the character U+201C'],
    ['{\n\u00a0 "mcpServers": {}}', 'line 2, column 1: this has the character U+00A0'],
    ['{"mcpServers": {}，"users": []}', 'line 1, column 18: this has the character U+FF0C'],
    ['{"mcpServers": {}}\n}', 'line 2, column 1: the file should end here'],
    ['{}', 'line 1, column 1: an object with "mcpServers"'],
    ['[]', 'line 1, column 1: an object with "mcpServers"'],
    ['', 'it is empty'],
    ['// later\n', 'it is empty'],
  ])('%j is refused with its place and cause', async (text, cause) => {
    expect((await read(text)).error).toContain(`Cannot use ${path}: ${cause}`);
  });

  test('is named when it is missing, a folder, or in another encoding', async () => {
    expect((await readAt(join(folder, 'missing.json'))).error).toContain('there is no such file');
    expect((await readAt(folder)).error).toContain('it is a folder');
    expect((await read(Buffer.from('\ufeff{"mcpServers": {}}', 'utf16le'))).error).toContain('it is not in UTF-8');
  });

  test('is told the limit that it passed', async () => {
    expect((await read('['.repeat(100_000))).error).toContain('column 257: values are nested more than 256 deep');
    await truncate(path, 16 * 1024 * 1024 + 1);
    expect((await readAt(path)).error).toContain('larger than the limit of 16 MiB');
  });

  test('is any file that was cut short', async () => {
    const text = '{"mcpServers": {"a": {"command": "run", "args": ["x"]}, "b": {"command": "run"}}}';
    for (let length = 1; length < text.length; length++) {
      expect((await read(text.slice(0, length))).error).toMatch(/line 1, column \d+: /);
    }
  });
});

test.each([
  { version: '1.1.0', servers: { a: { template: { command: 'run' } } }, bearerKeys: [] },
  { context_servers: { a: { command: 'run' } }, groups: [] },
  { mcpServer: { a: { command: 'run' } }, users: [] },
])('%j is refused, and not read as having no servers', async (file) => {
  expect((await read(file)).error).toContain('servers must stand in an object under "mcpServers"');
});

test("a client's key in one entry does not change how another is read", async () => {
  const a = { command: 'run', env: { P: 'word $NAME' }, timeout: 60 };
  const serverIn = async (b) => (await read({ mcpServers: { a, b } })).declared.servers[0];
  expect(await serverIn({ command: 'run', includeTools: ['x'], trust: true })).toEqual(
    await serverIn({ command: 'run' }),
  );
});

test('a bad network admits nobody', async () => {
  const networksOf = async (allowedNetworks) =>
    (await read({ systemConfig: { routing: { allowedNetworks } } })).declared.settings['routing.allowedNetworks'];
  expect([await networksOf(['10.1.0.0/16', '10.0.0.0/33']), await networksOf('office')]).toEqual([
    ['10.1.0.0/16'],
    ['127.0.0.1'],
  ]);
});

describe('a server', () => {
  test.each([
    [{ includeTools: ['read'], tools: { write: true, stat: { description: 'x' } } }, ['read']],
    [{ enabled_tools: ['read', 'write'], includeTools: ['read', 'stat'] }, ['read']],
    [{ tools: ['read', 'write'], disabledTools: ['write'] }, ['read']],
    [{ tools: { '*': false, read: true, stat: { description: 'x' } } }, ['read']],
    [{ includeTools: [] }, []],
  ])('with the allow-list of %j offers only %j', async (lists, names) => {
    const { tools } = (await readServer({ command: 'run', ...lists })).server;
    expect(tools['*'].enabled).toBe(false);
    expect(Object.keys(tools).filter((name) => tools[name].enabled !== false)).toEqual(names);
  });

  const url = 'http://127.0.0.1:9/mcp';

  test.each([
    [{ url }, 'auto'],
    [{ serverUrl: url }, 'auto'],
    [{ httpUrl: url }, 'streamable-http'],
    [{ type: 'http', url }, 'streamable-http'],
    [{ type: 'streamableHttp', baseUrl: url }, 'streamable-http'],
    [{ transportType: 'SSE', url: ` ${url} ` }, 'sse'],
  ])('%j is %s', async (entry, type) => {
    expect((await readServer(entry)).server.connection).toEqual({ type, url, headers: {} });
  });

  test('has its era, limits and headers read', async () => {
    const fields = {
      protocol: 'legacy',
      sampling: false,
      elicitation: false,
      roots: ['/srv'],
      maxConcurrency: 2,
      passthroughHeaders: ['X-Tenant'],
      enableKeepAlive: true,
      keepAliveInterval: 5000,
    };
    const options = { resetTimeoutOnProgress: false, maxTotalTimeout: 9000 };
    expect(await readServer({ url, ...fields, options })).toMatchObject({
      server: { connection: fields, options },
      problems: [],
      notes: [],
    });
  });

  test.each([{ enabled: false }, { disabled: true }, { isActive: false }, { enabled: true, disabled: true }])(
    'is off with %j',
    async (off) => expect((await readServer({ command: 'run', ...off })).server.enabled).toBe(false),
  );

  test.each([
    [{}, 'mcpServers.fs needs a "command" or a "url"'],
    ['npx fs', 'mcpServers.fs must be an object'],
    [{ type: 'sse' }, 'mcpServers.fs.url is missing'],
    [
      { type: 'grpc', url },
      'mcpServers.fs.type must be stdio, streamable-http, sse, auto, openapi or library, not "grpc"',
    ],
    [{ type: 'ws', url }, 'mcpServers.fs.type is WebSocket'],
    [{ url: 'localhost/mcp' }, 'mcpServers.fs.url must be an http:// or https:// address'],
    [{ url, headers: { 'X Key': 'v' } }, 'a key of mcpServers.fs.headers is not a header name'],
    [{ command: 'run', args: '-y fs' }, 'mcpServers.fs.args must be a list'],
    [{ command: 'run', env: { A: {} } }, 'mcpServers.fs.env.A must be text'],
    [{ command: 'run', enabled: 'false' }, 'mcpServers.fs.enabled must be true or false'],
    [{ command: 'run', options: { timeout: '5000' } }, 'mcpServers.fs.options.timeout must be a number'],
    [{ command: 'run', protocol: 'new' }, 'mcpServers.fs.protocol must be one of auto, legacy, modern'],
    [{ type: 'sse', url, protocol: 'modern' }, 'mcpServers.fs.protocol cannot be modern over SSE'],
    [{ command: 'run', maxConcurrency: 0 }, 'mcpServers.fs.maxConcurrency must be at least 1'],
    [{ url, passthroughHeaders: ['X Key'] }, 'mcpServers.fs.passthroughHeaders[0] is not a header name'],
    [{ command: 'run', includeTools: 'read' }, 'mcpServers.fs.includeTools must be a list'],
    [{ command: 'run', disabledTools: 'write' }, 'mcpServers.fs.disabledTools must be a list'],
  ])('%j is skipped', async (entry, cause) => {
    expect(await readServer(entry)).toEqual({ problems: [expect.stringContaining(cause)], notes: [] });
  });

  test.each([
    [{ tools: { write: { enabled: false } } }, '-'],
    [{ tools: { write: { disabled: true } } }, '-'],
    [{ tools: { write: false } }, '-'],
    [{ tools: { 'fs-write': { enabled: false } } }, '.'],
    [{ tools: { 'fs.write': { enabled: false } } }, '.'],
    [{ tools: { fs__write: { enabled: false } } }, '_'],
    [{ tools: { 'fs-write': { enabled: false }, write: { enabled: true } } }, '-'],
    [{ disabledTools: ['write'], tools: { write: true } }, '-'],
    [{ excludeTools: ['write'], includeTools: ['*'] }, '-'],
  ])('has a tool denied by %j under the separator %s', async (fields, nameSeparator) => {
    const { server } = await readServer({ command: 'run', ...fields }, { nameSeparator });
    expect(server.tools.write.enabled).toBe(false);
  });

  test('takes an auto-approve list for no allow-list', async () => {
    const { server, notes } = await readServer({ command: 'run', autoApprove: ['read'] });
    expect(server.tools).toEqual({});
    expect(notes).toEqual(['mcpServers.fs.autoApprove is not acted on.']);
  });

  test('is placed by the line and column of its fault', async () => {
    const { placed } = await read('{"mcpServers": {"a": {\n  "command": "run",\n  "args": ["x", {}]\n}}}');
    expect(placed).toEqual([expect.stringContaining('Line 3, column 17: mcpServers.a.args[1] must be text')]);
  });
});

describe('keys', () => {
  const key = (token) => ({ bearerKeys: [{ name: 'ci', token, accessType: 'all' }] });

  test.each([
    ['${KEY}', 'set'],
    ['${env:KEY}', 'set'],
    ['$KEY', 'set'],
    ['${UNSET:-other}', 'other'],
    ['pa$KEY', 'pa$KEY'],
    ['$UNSET', '$UNSET'],
  ])('the token %s is %s', async (written, token) => {
    expect((await read(key(written), { KEY: 'set' })).declared.keys[0].tokenHash).toBe(hashToken(token));
  });

  test('one with an unset variable or no access type is skipped', async () => {
    const { declared, problems } = await read({ bearerKeys: [...key('${UNSET}').bearerKeys, { token: 'secret' }] });
    expect(declared.keys).toEqual([]);
    expect(problems).toEqual([
      expect.stringContaining('bearerKeys[0].token needs the variable UNSET'),
      expect.stringContaining('bearerKeys[1].accessType must be one of all, groups, servers, custom'),
    ]);
  });

  test('bearerAuthKey counts only with no bearerKeys, and is enabled only while keys are required', async () => {
    const legacy = async (routing, rest = {}) =>
      (await read({ systemConfig: { routing: { bearerAuthKey: 'old', ...routing } }, ...rest })).declared.keys;
    expect(await legacy({})).toMatchObject([{ tokenHash: hashToken('old'), enabled: true, reach: { all: true } }]);
    expect(await legacy({ enableBearerAuth: false })).toMatchObject([{ enabled: false }]);
    expect(await legacy({}, { bearerKeys: [] })).toEqual([]);
    expect(await legacy({ bearerAuthKey: '' })).toEqual([]);
  });
});

describe('settings', () => {
  test('are nested or dotted, and an empty one means the default', async () => {
    const { declared, notes } = await read({
      systemConfig: { routing: { jsonBodyLimit: '2mb' }, 'calls.timeoutMs': 500, install: { npmRegistry: '' } },
    });
    expect(declared.settings).toEqual({ 'limits.requestBytes': 2 * 1024 * 1024, 'calls.timeoutMs': 500 });
    expect(notes).toEqual([]);
  });

  test('fail one by one', async () => {
    const { declared, problems } = await read({ systemConfig: { nameSeparator: '::', maxNameLength: 40 } });
    expect(declared.settings).toEqual({ maxNameLength: 40 });
    expect(problems).toEqual([expect.stringContaining('systemConfig.nameSeparator must be 1 to 4 letters')]);
  });

  test('do not turn anonymous access on while its grant is broken', async () => {
    const routing = { enableBearerAuth: false, anonymousGrant: { servers: 'fs' } };
    expect((await read({ systemConfig: { routing } })).declared.settings).toEqual({});
  });

  test('name no database when dbUrl is empty', async () => {
    const urlOf = async (dbUrl) =>
      (await read({ systemConfig: { smartRouting: { dbUrl } } }, { PG: 'postgres://db' })).declared.databaseUrl;
    expect([await urlOf(''), await urlOf('${PG}'), await urlOf('${UNSET}')]).toEqual(['', 'postgres://db', undefined]);
  });
});

test('keys that are not acted on are reported, each once', async () => {
  const entry = { command: 'run', colour: 'red' };
  const { notes } = await read({
    mcpServers: { a: entry, b: entry, c: entry },
    mcpServer: { d: entry },
    systemConfig: { routing: { skipAuth: true, anonymousGrant: { users: ['a'] } } },
  });
  expect(notes).toEqual([
    'skipAuth is not obeyed: managing the hub always needs a sign-in.',
    'mcpServers.a.colour is not acted on, here or in 2 other places.',
    'mcpServer is not acted on.',
    'systemConfig.routing.anonymousGrant.users is not acted on.',
  ]);
});

test('no value in one entry costs the file its other entries', async () => {
  const fields = 'type command args env url headers options tools tags name id servers username password token kind';
  const entry = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.dictionary(fc.constantFrom(...fields.split(' ')), fc.jsonValue({ maxDepth: 2 })),
  );
  await fc.assert(
    fc.asyncProperty(entry, async (odd) => {
      const { error, declared } = await read({
        mcpServers: { odd, good: { command: 'run' } },
        groups: [odd, { name: 'good' }],
        users: [odd, { username: 'good' }],
        bearerKeys: [odd, { name: 'good', token: 'good', accessType: 'all' }],
        systemConfig: { routing: odd, smartRouting: odd, maxNameLength: 40 },
      });
      expect(error).toBeUndefined();
      const { servers, groups, users, keys, settings } = declared;
      const names = [servers.at(-1).name, groups.at(-1).name, users.at(-1).username, keys.at(-1).name];
      expect([...names, settings.maxNameLength]).toEqual(['good', 'good', 'good', 'good', 40]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

describe('servers in the wrong place', () => {
  const entry = '{ "command": "npx" }';

  test.each([
    [
      `{ "mcpServer": { "fs": ${entry} } }`,
      'column 3: servers must stand in an object under "mcpServers", not in mcpServer',
    ],
    ['```json\n{}\n```', 'line 2, column 1: an object with "mcpServers"'],
    ['"fs": {', 'line 1, column 8: a closing } is missing'],
  ])('%j is refused with the remedy', async (text, remedy) => {
    expect((await read(text)).error).toContain(remedy);
  });

  test('beside "mcpServers", or in a second one, are pointed out', async () => {
    const { notes, problems } = await read(`{ "mcpServers": { "mcpServers": { "a": ${entry} } }, "b": ${entry} }`);
    expect(notes).toEqual(['b is not acted on. If it is a server, move it into "mcpServers".']);
    expect(problems).toEqual([expect.stringContaining('must lose its own "mcpServers" wrapper')]);
  });
});
