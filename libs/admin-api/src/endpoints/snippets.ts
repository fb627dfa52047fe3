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
const typed = (type?: string) => under('mcpServers', (address) => ({ type, ...address }));

/** The header's value goes through a variable, since some clients split an argument at its spaces. */
function throughMcpRemote({ url, headers = {} }: Address): object {
  const [[name, value] = []] = Object.entries(headers);
  const args = ['-y', 'mcp-remote', url, ...(url.startsWith('http:') ? ['--allow-http'] : [])];
  return name
    ? { command: 'npx', args: [...args, '--header', `${name}:\${TOOLWAY_KEY}`], env: { TOOLWAY_KEY: value } }
    : { command: 'npx', args };
}

/** A JSON string is a TOML string too. */
function codex({ url, headers }: Address): string {
  const pairs = Object.entries(headers ?? {}).map((pair) => pair.map((text) => JSON.stringify(text)).join(' = '));
  const lines = ['[mcp_servers.toolway]', `url = ${JSON.stringify(url)}`];
  return [...lines, ...pairs.map((pair) => `http_headers = { ${pair} }`)].join('\n');
}

export const CLIENTS = {
  'claude-desktop': {
    name: 'Claude Desktop',
    file: 'claude_desktop_config.json',
    write: under('mcpServers', throughMcpRemote),
  },
  'claude-code': { name: 'Claude Code', file: '.mcp.json', write: typed('http') },
  cursor: { name: 'Cursor', file: '.cursor/mcp.json', write: typed() },
  vscode: {
    name: 'VS Code',
    file: '.vscode/mcp.json',
    write: under('servers', (address) => ({ type: 'http', ...address })),
  },
  windsurf: {
    name: 'Windsurf',
    file: '~/.codeium/windsurf/mcp_config.json',
    write: under('mcpServers', ({ url, headers }) => ({ serverUrl: url, headers })),
  },
  cline: { name: 'Cline', file: 'cline_mcp_settings.json', write: typed('streamableHttp') },
  'roo-code': { name: 'Roo Code', file: '.roo/mcp.json', write: typed('streamable-http') },
  'cherry-studio': {
    name: 'Cherry Studio',
    file: 'Import from JSON',
    write: under('mcpServers', ({ url, headers }) => ({ type: 'streamableHttp', baseUrl: url, headers })),
  },
  'gemini-cli': {
    name: 'Gemini CLI',
    file: '.gemini/settings.json',
    write: under('mcpServers', ({ url, headers }) => ({ httpUrl: url, headers })),
  },
  zed: { name: 'Zed', file: 'settings.json', write: under('context_servers', (address) => address) },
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
