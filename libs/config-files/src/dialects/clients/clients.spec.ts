import fc from 'fast-check';
import { parseConfig } from '../../parse-config.ts';
import { DIALECT_IDS } from '../registry.ts';

const url = 'https://wiki.example.com/mcp';
const off = { enabled: false };
const on = { enabled: true };

function read(file, options = {}) {
  const text = typeof file === 'string' ? file : JSON.stringify(file, undefined, 2);
  const { dialect, declarations, findings } = parseConfig(text, { variables: {}, ...options });
  const texts = (kind) => findings.filter((one) => one.kind === kind).map(({ text }) => text);
  const servers = Object.fromEntries(declarations.servers.entries.map(({ name, value }) => [name, value]));
  return { dialect, servers, problems: texts('problem'), notes: texts('note') };
}

const CODEX = `model = "large"

[mcp_servers.files]
command = "npx"
args = ["-y", "files-mcp", 'C:\\Users\\me']
env_vars = ["HOME_DIR", { name = "LOCALE" }]
startup_timeout_sec = 20
tool_timeout_sec = 1.5
disabled_tools = ["remove"]

[mcp_servers.files.env]
DEPTH = 3

[mcp_servers.files.tools.read]
approval_mode = "approve"

[mcp_servers.wiki]
url = "${url}"
bearer_token_env_var = "WIKI_TOKEN"
http_headers = { "X-Region" = "eu" }
env_http_headers = { "X-Team" = "TEAM" }
startup_timeout_ms = 4000
enabled = false

[mcp_servers.both]
command = "run"
url = "${url}"
`;

const HERMES = `model: large
mcp_servers:
  files:
    command: npx
    args: [-y, files-mcp, 80]
    env:
      COLOUR: no
      VERSION: 1.10
    timeout: 120
    connect_timeout: 30
    sampling:
      enabled: false
    tools:
      include: [read, list]
      resources: false
      prompts: true
  wiki:
    url: ${url}
    enabled: no
    headers:
      Authorization: Bearer \${WIKI_TOKEN}
    tools:
      exclude: remove
`;

/** For each dialect, a file and what comes of it. `named` is for those that no shape tells apart. */
const FILES = {
  toolway: {
    file: { mcpServers: { files: { command: 'run', timeout: 30 }, wiki: { url, timeout: 45000 } } },
    servers: {
      files: { options: { timeout: 30_000 } },
      wiki: { connection: { type: 'auto' }, options: { timeout: 45_000 } },
    },
    notes: ['files.timeout is read as seconds for each call', 'wiki.timeout is read as milliseconds for each call'],
  },
  mcphub: {
    named: true,
    file: { mcpServers: { wiki: { type: 'sse', url } }, users: [{ username: 'ann' }] },
    servers: { wiki: { connection: { type: 'sse', url } } },
  },
  'claude-desktop': {
    file: { globalShortcut: 'Alt+Space', mcpServers: { files: { command: 'npx', args: ['-y', 'files-mcp'] } } },
    servers: { files: { connection: { type: 'stdio', command: 'npx', args: ['-y', 'files-mcp'] } } },
    notes: ['The other settings of Claude Desktop are not acted on: globalShortcut.'],
  },
  'claude-code': {
    file: {
      mcpServers: {
        files: { command: '${CLAUDE_PLUGIN_ROOT}/run', env: { MODE: '${MODE:-fast}' }, timeout: 90000 },
        wiki: { type: 'http', url, headersHelper: './sign.sh', oauth: { clientId: 'hub', callbackPort: 8080 } },
        live: { type: 'ws', url: 'wss://live.example.com' },
      },
    },
    servers: {
      files: {
        connection: { command: '${input:CLAUDE_PLUGIN_ROOT}/run', env: { MODE: '${MODE:-fast}' } },
        options: { timeout: 90_000 },
      },
      wiki: { connection: { type: 'streamable-http', url, oauth: { clientId: 'hub' } } },
    },
    problems: ['live.type is WebSocket'],
    notes: [
      'wiki.headersHelper is not acted on, as no command is run',
      'wiki.oauth.clientId works only if',
      'wiki.oauth.callbackPort is where that client listens',
    ],
  },
  cursor: {
    file: {
      mcpServers: {
        files: { command: 'run', args: ['${workspaceFolder}${/}docs', '${env:DEPTH}'], envFile: '.env' },
        wiki: { url, auth: { CLIENT_ID: 'hub' } },
      },
    },
    servers: {
      files: { connection: { args: ['${input:workspaceFolder}/docs', '${env:DEPTH}'] } },
      wiki: { connection: { type: 'auto', oauth: { clientId: 'hub' } } },
    },
    notes: ['files.envFile is not acted on, as no other file is read', 'wiki.auth.CLIENT_ID works only if'],
  },
  vscode: {
    file: {
      inputs: [{ type: 'promptString', id: 'site', description: 'Your site' }],
      servers: {
        files: { type: 'stdio', command: 'run', cwd: '${userHome}', env: { DEPTH: 3 } },
        wiki: { type: 'http', url: 'https://${input:site}.example.com/mcp' },
        socket: { type: 'http', url: 'unix:///run/mcp.sock' },
      },
    },
    servers: {
      files: { connection: { cwd: '${input:userHome}', env: { DEPTH: '3' } } },
      wiki: { connection: { type: 'auto', url: 'https://${input:site}.example.com/mcp' } },
    },
    problems: ['servers.socket.url is a unix:// address'],
  },
  windsurf: {
    file: {
      mcpServers: {
        wiki: { serverUrl: url, headers: { Key: '${file:~/key.txt}' }, disabled: true, disabledTools: ['remove'] },
      },
    },
    servers: {
      wiki: {
        ...off,
        connection: { type: 'auto', headers: { Key: '${input:file:~/key.txt}' } },
        tools: { remove: off },
      },
    },
  },
  cline: {
    file: {
      mcpServers: {
        files: { command: 'run', transportType: 'stdio', timeout: 60, autoApprove: ['read'], disabled: false },
        wiki: { type: 'streamableHttp', url, autoApprove: ['search'] },
      },
    },
    servers: { files: { ...on, options: { timeout: 60_000 } }, wiki: { connection: { type: 'streamable-http' } } },
    notes: ['files.autoApprove is not acted on, here or in 1 other place.'],
  },
  'roo-code': {
    file: {
      mcpServers: { wiki: { type: 'streamable-http', url, timeout: 5, alwaysAllow: [], disabledTools: ['remove'] } },
    },
    servers: { wiki: { options: { timeout: 5000 }, tools: { remove: off } } },
  },
  'cherry-studio': {
    file: {
      mcpServers: {
        'k3Jd9_xQ2mLp-7ZtB4vYa': {
          name: '文件',
          command: 'uvx',
          registryUrl: 'https://mirror.example.com',
          isActive: false,
        },
        wiki: { type: 'http-stream', baseUrl: url, timeout: '90' },
        memory: { type: 'inMemory' },
      },
    },
    servers: {
      文件: { ...off, connection: { env: { UV_DEFAULT_INDEX: 'https://mirror.example.com' } } },
      wiki: { connection: { type: 'streamable-http', url }, options: { timeout: 90_000 } },
    },
    problems: ['memory.type says that the server is built into the client'],
  },
  'gemini-cli': {
    file: {
      ui: { theme: 'dark' },
      mcpServers: {
        files: { command: 'sh', args: ['-c', 'run $HOME'], env: { DB: 'db://$USER@host' }, timeout: 5000, trust: true },
        wiki: { httpUrl: url, excludeTools: ['remove'] },
      },
    },
    servers: {
      files: {
        connection: { args: ['-c', 'run $HOME'], env: { DB: 'db://${USER}@host' } },
        options: { timeout: 5000 },
      },
      wiki: { connection: { type: 'streamable-http' }, tools: { remove: off } },
    },
    notes: ['settings of Gemini CLI are not acted on: ui.', 'files.trust is not acted on'],
  },
  zed: {
    file: {
      theme: 'Night',
      vim_mode: true,
      tab_size: 2,
      terminal: { blinking: 'on' },
      autosave: 'off',
      context_servers: {
        early: { command: { path: 'run', args: ['a'], env: { A: 'b' } }, settings: {} },
        files: { source: 'custom', command: 'run', enabled: false, timeout: 30 },
        wiki: { url },
        added: { source: 'extension', settings: { token: 'secret' } },
      },
      agent: { profiles: { write: { context_servers: { wiki: { tools: { remove: false, search: true } } } } } },
    },
    servers: {
      early: { connection: { command: 'run', args: ['a'], env: { A: 'b' } } },
      files: { ...off, options: { timeout: 30_000 } },
      wiki: { tools: { remove: off } },
    },
    problems: ['added comes from an extension of Zed'],
    notes: ['are not acted on: theme, vim_mode, tab_size and 2 more.', 'files.timeout is read as seconds'],
  },
  codex: {
    file: CODEX,
    servers: {
      files: {
        connection: {
          args: ['-y', 'files-mcp', 'C:\\Users\\me'],
          env: { DEPTH: '3' },
          inheritEnv: ['HOME_DIR', 'LOCALE'],
        },
        options: { timeout: 1500, startTimeout: 20_000 },
        tools: { remove: off },
      },
      wiki: {
        ...off,
        connection: { headers: { Authorization: 'Bearer ${WIKI_TOKEN}', 'X-Region': 'eu', 'X-Team': '${TEAM}' } },
        options: { startTimeout: 4000 },
      },
    },
    problems: ['mcp_servers.both has both a "command" and a "url"'],
    notes: ['settings of Codex are not acted on: model.', 'tools.read.approval_mode is not acted on'],
  },
  opencode: {
    file: {
      $schema: 'https://opencode.ai/config.json',
      mcp: {
        files: {
          type: 'local',
          command: ['npx', '-y', 'files-mcp'],
          environment: { KEY: '{file:~/key}' },
          timeout: 9000,
        },
        wiki: { type: 'remote', url: '{env:WIKI_URL}', oauth: false, enabled: false },
      },
    },
    servers: {
      files: {
        connection: { command: 'npx', args: ['-y', 'files-mcp'], env: { KEY: '${input:file:~/key}' } },
        options: { startTimeout: 9000 },
      },
      wiki: { ...off, connection: { type: 'auto', url: '${env:WIKI_URL}' } },
    },
    notes: ['files.timeout is read as milliseconds for the start'],
  },
  'copilot-cli': {
    file: { mcpServers: { files: { type: 'local', command: 'run', tools: ['*'], timeout: 20000 } } },
    servers: { files: { connection: { type: 'stdio' }, options: { timeout: 20_000 } } },
  },
  crush: {
    file: {
      mcp: {
        files: {
          type: 'stdio',
          command: 'run',
          env: { KEY: '$(pass show key)' },
          timeout: 120,
          disabled_tools: ['remove'],
        },
        wiki: { type: 'http', url, headers: { Authorization: 'Bearer $TOKEN', Key: '$(echo $KEY)' } },
      },
    },
    servers: {
      files: {
        connection: { env: { KEY: '${input:output of a command}' } },
        options: { startTimeout: 120_000 },
        tools: { remove: off },
      },
      wiki: { connection: { headers: { Authorization: 'Bearer ${TOKEN}', Key: '${KEY}' } } },
    },
    notes: ['files.timeout is read as seconds for the start'],
  },
  anythingllm: {
    file: {
      mcpServers: { wiki: { type: 'streamable', url, anythingllm: { autoStart: false, suppressedTools: ['remove'] } } },
    },
    servers: { wiki: { connection: { type: 'streamable-http' }, startOnDemand: true, tools: { remove: off } } },
  },
  warp: {
    file: {
      files: { command: 'run', working_directory: '/srv', start_on_launch: false },
      time: { command: 'clock', working_directory: null, start_on_launch: true },
    },
    servers: { files: { connection: { cwd: '/srv' }, startOnDemand: true }, time: { connection: { cwd: undefined } } },
  },
  zencoder: {
    named: true,
    file: { command: 'npx', args: ['-y', '@example/notes-mcp@latest'] },
    servers: { notes: { connection: { command: 'npx' } } },
  },
  perplexity: {
    file: { command: 'uvx', args: ['mcp-server-time'], env: {}, useBuiltInNode: true },
    servers: { time: { connection: { command: 'uvx' } } },
    notes: ['useBuiltInNode is not acted on.'],
  },
  hermes: {
    file: HERMES,
    servers: {
      files: {
        connection: { args: ['-y', 'files-mcp', '80'], env: { COLOUR: 'no', VERSION: '1.10' }, sampling: false },
        options: { timeout: 120_000, startTimeout: 30_000 },
        tools: { '*': off, read: on, list: on },
        resources: { '*': off },
        prompts: undefined,
      },
      wiki: { ...off, connection: { headers: { Authorization: 'Bearer ${WIKI_TOKEN}' } }, tools: { remove: off } },
    },
    notes: ['settings of Hermes are not acted on: model.'],
  },
  metamcp: {
    file: {
      mcpServers: {
        files: { type: 'STDIO', command: 'run' },
        wiki: { type: 'STREAMABLE_HTTP', url, bearerToken: 'abc' },
      },
    },
    servers: {
      files: { connection: { type: 'stdio' } },
      wiki: { connection: { type: 'streamable-http', headers: { Authorization: 'Bearer abc' } } },
    },
  },
  snippet: {
    file: `"wiki": { "transport": { "type": "sse", "url": "${url}" } },\n"files": { "protocol": "stdio", "command": "run" }`,
    servers: { wiki: { connection: { type: 'sse', url } }, files: { connection: { type: 'stdio', command: 'run' } } },
  },
};

test('every dialect of a client has a file here', () => {
  expect(Object.keys(FILES).sort()).toEqual(DIALECT_IDS.filter((id) => !id.startsWith('mcp-hub-lite')).sort());
});

describe.each(Object.entries(FILES))('%s', (id, { file, named, servers, problems = [], notes = [] }) => {
  const options = named ? { dialect: id } : {};
  const containing = (texts) => texts.map((text) => expect.stringContaining(text));

  test('is read', () => {
    const result = read(file, options);
    expect(result).toMatchObject({ dialect: id, servers, problems: containing(problems), notes: containing(notes) });
    expect(Object.keys(result.servers)).toEqual(Object.keys(servers));
  });

  test('gives the same with a BOM, CRLF, comments and trailing commas, or in a Markdown block', () => {
    const clean = typeof file === 'string' ? file : JSON.stringify(file, undefined, 2);
    const isJson = id !== 'codex' && id !== 'hermes';
    const commented = isJson
      ? `// 我的\n${clean.replace(/(["\]}])\n/g, '$1, /* more */\n')}\n// end`
      : `# 我的\n${clean.replace(/\n/g, ' # more\n').replace('80]', '80,]')}`;
    const expected = read(clean, options);
    for (const text of [`\ufeff${clean}`, clean.replaceAll('\n', '\r\n'), commented]) {
      expect(read(text, options)).toEqual(expected);
    }
    expect(read(`Add this:\r\n\`\`\`\r\n${clean}\r\n\`\`\`\r\nDone.`, options).servers).toEqual(expected.servers);
  });
});

test('Chinese names and Windows paths come out alike in JSON, TOML and YAML', () => {
  const path = 'C:\\Users\\我\\tools\\run.exe';
  const texts = [
    JSON.stringify({ servers: { 文件: { command: path } } }),
    `[mcp_servers."文件"]\ncommand = '${path}'`,
    `[mcp_servers."文件"]\ncommand = ${JSON.stringify(path)}`,
    `mcp_servers:\n  文件:\n    command: ${path}`,
  ];
  for (const text of texts) {
    expect(read(text)).toMatchObject({ servers: { 文件: { connection: { command: path } } }, notes: [], problems: [] });
  }
});

describe('the dialect', () => {
  const entry = { command: 'run', autoApprove: ['read'], timeout: 60 };

  test.each(['groups', 'users', 'bearerKeys', 'systemConfig'])('is ours with %s, whatever the entries have', (key) => {
    expect(read({ mcpServers: { entry }, [key]: [] }).dialect).toBe('toolway');
  });

  test.each(['teams', 'users', 'servers', 'mcp'])('is not told by a server named %s', (name) => {
    expect(read({ [name]: { command: 'run' } })).toMatchObject({ dialect: 'snippet', servers: { [name]: {} } });
  });

  test('can be named', () => {
    const { servers, notes } = read({ mcpServers: { entry } }, { dialect: 'claude-code' });
    expect(servers.entry.options).toEqual({ timeout: 60 });
    expect(notes[0]).toContain('timeout is read as milliseconds');
  });

  test.each(['toolway', 'zed', 'codex', 'cursor'])('%s refuses a file in which it finds no servers', (dialect) => {
    expect(() => read({ servers: { entry } }, { dialect })).toThrow('this holds no servers in the form of');
  });

  test("keeps our own keys working in a client's file", () => {
    const own = { options: { timeout: 5 }, isolation: 'session', pinnedTools: ['read'], description: 'Files' };
    const { dialect, servers } = read({ mcpServers: { fs: { ...entry, ...own, owner: 'ann', visibility: 'public' } } });
    expect(dialect).toBe('cline');
    expect(servers.fs).toMatchObject({ ...own, audience: { everyone: true, owner: 'ann' } });
    expect(servers.fs.tools).toEqual({});
  });

  test("finds the servers in VS Code's settings.json", () => {
    const file = { 'editor.fontSize': 14, mcp: { inputs: [{ id: 'a' }], servers: { fs: { command: 'run' } } } };
    expect(read(file)).toMatchObject({
      dialect: 'vscode',
      servers: { fs: {} },
      notes: ['The other settings of VS Code are not acted on: editor.fontSize.'],
    });
  });

  test('takes the texts of Codex as they stand', () => {
    const { connection } = read('[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "run ${HOME}"]').servers.a;
    expect(connection).toMatchObject({ literal: true, args: ['-c', 'run ${HOME}'] });
  });
});

describe('lists outside the entries', () => {
  const run = { command: 'run' };
  const enabledOf = (file) => Object.values(read(file).servers).map(({ enabled }) => enabled ?? true);

  test.each([
    [{ mcp: { excluded: ['b'] } }, [true, false]],
    [{ mcp: { allowed: ['a', 'b'], excluded: ['a'] } }, [false, true]],
    [{ mcp: { allowed: [] } }, [false, false]],
    [{ allowMCPServers: ['b'] }, [false, true]],
    [{ excludeMCPServers: ['b'] }, [true, false]],
    [{ disabledMcpjsonServers: ['a'] }, [false, true]],
    [{ deniedMcpServers: [{ serverName: 'a' }] }, [false, true]],
    [{ allowedMcpServers: [{ serverName: 'a' }] }, [true, false]],
    [{ projects: { '/work': { disabledMcpServers: ['b'] } } }, [true, false]],
  ])('%j turns servers off', (lists, enabled) => {
    expect(enabledOf({ mcpServers: { a: { ...run, autoApprove: [] }, b: run }, ...lists })).toEqual(enabled);
  });

  test.each([
    [{ mcp: { excluded: 'a' } }, 'mcp.excluded must be a list'],
    [{ deniedMcpServers: [{ serverUrl: url }] }, 'only "serverName" is read'],
  ])('%j refuses the file', (lists, cause) => {
    expect(() => read({ mcpServers: { a: run }, ...lists })).toThrow(cause);
  });

  test.each([
    [{ tools: { exclude: ['a__write', 'remove', 'shell(rm)'] } }, { write: off, remove: off }, { remove: off }],
    [{ permissions: { deny: ['mcp__a__write', 'mcp__b', 'Bash(rm:*)'] } }, { write: off }, { '*': off }],
  ])('%j turns tools off', (lists, a, b) => {
    const { servers } = read({ mcpServers: { a: run, b: run }, ...lists });
    expect([servers.a.tools, servers.b.tools]).toEqual([a, b]);
  });

  test.each([
    [{ tools: { fs_write: false, bash: false } }, { write: off }, {}],
    [{ tools: { 'fs*': false } }, { '*': off }, {}],
    [{ tools: { '*': false, fs_read: true } }, { '*': off, read: on }, { '*': off }],
    [{ tools: { 'fs_*': false }, permission: { 'fs_*': 'ask', git_push: 'deny' } }, {}, { push: off }],
    [{ permission: 'deny' }, { '*': off }, { '*': off }],
    [{ permission: { fs_read: 'allow', 'fs_delete*': 'deny' } }, { '*': off }, {}],
  ])('%j turns tools of opencode off', (lists, fs, git) => {
    const entry = { type: 'local', command: ['run'] };
    const { servers } = read({ mcp: { fs: entry, git: entry }, ...lists });
    expect([servers.fs.tools, servers.git.tools]).toEqual([fs, git]);
  });

  test('never turn on what an entry turns off', () => {
    const file = {
      mcp: { fs: { type: 'local', command: ['run'], disabledTools: ['write'] } },
      tools: { fs_write: true },
    };
    expect(read(file).servers.fs.tools.write.enabled).toBe(false);
  });

  test('have a pattern pointed out', () => {
    const { servers, notes } = read('mcp_servers:\n  fs:\n    command: run\n    tools:\n      exclude: ["delete_*"]');
    expect(servers.fs.tools).toEqual({ '*': off });
    expect(notes).toEqual([expect.stringContaining('exclude[0] is a pattern')]);
  });
});

test("the servers of all of Claude Code's projects are read", () => {
  const time = { type: 'stdio', command: 'clock' };
  const { servers, notes } = read({
    numStartups: 12,
    mcpServers: { time },
    projects: {
      '/home/me/shop': { history: ['hello'], mcpServers: { time, db: { command: 'shop' } } },
      'C:\\work\\blog': { history: ['hello'], mcpServers: { db: { command: 'blog' } } },
    },
  });
  const commands = Object.entries(servers).map(([name, { connection }]) => `${name} ${connection.command}`);
  expect(commands).toEqual(['time clock', 'db shop', 'db-blog blog']);
  expect(notes).toEqual([expect.stringContaining('The other settings of Claude Code')]);
});

describe('one server with no name', () => {
  const nameOf = (entry, options?) => Object.keys(read(entry, options).servers).join();

  test.each([
    ['npx -y @modelcontextprotocol/server-memory', 'memory'],
    ['cmd /c npx -y @example/mcp@1.2.3', 'example'],
    ['uvx --from git+https://example.com/x mcp-server-git', 'git'],
    ['docker run -i --rm -e TOKEN ghcr.io/example/tracker-mcp-server:v2', 'tracker'],
    ['python3 -m weather_server', 'weather'],
    ['node /srv/notes/dist/index.js', 'notes'],
    ['npx mcp-remote@latest https://mcp.example.com/sse', 'example'],
    ['npx --token secret', 'server'],
  ])('that runs %s is %s', (line, name) => {
    const [command, ...args] = line.split(' ');
    expect(nameOf({ command, args })).toBe(name);
  });

  test('is named by the caller, else by itself, else after its host', () => {
    expect(nameOf({ name: 'own', url }, { serverName: 'given' })).toBe('given');
    expect(nameOf({ name: 'own', url })).toBe('own');
    expect(nameOf(`"url": "${url}"`)).toBe('wiki');
  });
});

test('no value in one entry costs a file its other entries', () => {
  const keys =
    'type command args env url transport protocol timeout tools name source oauth auth scopes perUser anythingllm env_vars sampling';
  const entry = fc.dictionary(fc.constantFrom(...keys.split(' ')), fc.jsonValue({ maxDepth: 2 }));
  const wrapper = fc.constantFrom(
    ['mcpServers', 'claude-code'],
    ['mcpServers', 'cherry-studio'],
    ['mcpServers', 'gemini-cli'],
    ['servers', 'vscode'],
    ['context_servers', 'zed'],
    ['mcp', 'opencode'],
    ['mcp', 'crush'],
    ['mcp_servers', 'codex'],
    ['mcp_servers', 'hermes'],
  );
  fc.assert(
    fc.property(fc.oneof(entry, fc.jsonValue({ maxDepth: 2 })), wrapper, (odd, [key, dialect]) => {
      expect(read({ [key]: { odd, good: { command: 'run' } } }, { dialect }).servers).toHaveProperty('good');
    }),
    { seed: 1, numRuns: 500 },
  );
});
