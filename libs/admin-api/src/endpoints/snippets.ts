/** What a client must be told. */
export interface Address {
  readonly url: string;
  /** Nothing where clients need no key. */
  readonly headers: Readonly<Record<string, string>> | undefined;
}

interface Client {
  readonly name: string;
  readonly file: string;
  readonly language?: 'json' | 'toml';
  /** The content of the file. */
  write(address: Address): object | string;
}

const under = (container: string, entry: (address: Address) => object) => (address: Address) => ({
  [container]: { toolway: entry(address) },
});
const typed = (type: string) => under('mcpServers', (address) => ({ type, ...address }));

/** The header's value goes through a variable, since some clients split an argument at its spaces. */
function throughMcpRemote({ url, headers = {} }: Address): object {
  const [[name, value] = []] = Object.entries(headers);
  const args = [
    '-y',
    'mcp-remote',
    url,
    '--transport',
    'http-only',
    ...(url.startsWith('http:') ? ['--allow-http'] : []),
  ];
  return name
    ? {
        type: 'stdio',
        command: 'npx',
        args: [...args, '--header', `${name}:\${TOOLWAY_KEY}`],
        env: { TOOLWAY_KEY: value },
      }
    : { type: 'stdio', command: 'npx', args };
}

/** A JSON string is a TOML string too. Codex has no field for the transport: a `url` means this one. */
function codex({ url, headers }: Address): string {
  const pairs = Object.entries(headers ?? {}).map((pair) => pair.map((text) => JSON.stringify(text)).join(' = '));
  const lines = ['[mcp_servers.toolway]', '# Streamable HTTP', `url = ${JSON.stringify(url)}`];
  return [...lines, ...pairs.map((pair) => `http_headers = { ${pair} }`)].join('\n');
}

export const CLIENTS = {
  'claude-desktop': {
    name: 'Claude Desktop',
    file: 'claude_desktop_config.json',
    write: under('mcpServers', throughMcpRemote),
  },
  'claude-code': { name: 'Claude Code', file: '.mcp.json', write: typed('http') },
  cursor: { name: 'Cursor', file: '.cursor/mcp.json', write: typed('http') },
  vscode: {
    name: 'VS Code',
    file: '.vscode/mcp.json',
    write: under('servers', (address) => ({ type: 'http', ...address })),
  },
  windsurf: {
    name: 'Windsurf',
    file: '~/.codeium/windsurf/mcp_config.json',
    write: under('mcpServers', ({ url, headers }) => ({ type: 'http', serverUrl: url, headers })),
  },
  cline: { name: 'Cline', file: 'cline_mcp_settings.json', write: typed('streamableHttp') },
  'roo-code': { name: 'Roo Code', file: '.roo/mcp.json', write: typed('streamable-http') },
  'cherry-studio': {
    name: 'Cherry Studio',
    file: 'Import from JSON',
    write: under('mcpServers', ({ url, headers }) => ({
      type: 'streamableHttp',
      baseUrl: url,
      headers: { ...headers, 'x-mcp-session-mode': 'stateless' },
    })),
  },
  deepchat: {
    name: 'DeepChat',
    file: 'Import from JSON',
    write: under('mcpServers', ({ url, headers }) => ({ type: 'http', baseUrl: url, customHeaders: headers })),
  },
  'gemini-cli': {
    name: 'Gemini CLI',
    file: '.gemini/settings.json',
    write: under('mcpServers', ({ url, headers }) => ({ type: 'http', httpUrl: url, headers })),
  },
  zed: {
    name: 'Zed',
    file: 'settings.json',
    write: under('context_servers', (address) => ({ type: 'http', ...address })),
  },
  codex: { name: 'Codex', file: '~/.codex/config.toml', language: 'toml', write: codex },
  opencode: {
    name: 'opencode',
    file: 'opencode.json',
    write: under('mcp', (address) => ({ type: 'remote', ...address })),
  },
  mcphub: { name: 'MCPHub', file: 'mcp_settings.json', write: typed('streamable-http') },
  'mcp-hub-lite': {
    name: 'MCP-Hub-Lite',
    file: '.mcp-hub.json',
    write: under('servers', (address) => ({
      template: { type: 'streamable-http', ...address },
      instances: [{ id: 'toolway', enabled: true }],
    })),
  },
} satisfies Record<string, Client>;

export type ClientId = keyof typeof CLIENTS;

export type Snippet = ReturnType<typeof snippetOf>;

export function snippetOf(client: ClientId, address: Address) {
  const { name, file, language = 'json', ...rest }: Client = CLIENTS[client];
  const content = rest.write(address);
  return {
    client,
    name,
    file,
    language,
    text: typeof content === 'string' ? content : JSON.stringify(content, undefined, 2),
  };
}
