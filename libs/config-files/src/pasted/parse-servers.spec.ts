import { parseServers } from './parse-servers.ts';

const TIME = '{"command": "uvx", "args": ["mcp-server-time"]}';
const URL = 'https://mcp.example.com/mcp?a=1&b=2';

describe('a pasted text', () => {
  test.each([
    [`{"mcpServers": {"time": ${TIME},},} // Claude`],
    [`"time": ${TIME},`],
    [TIME],
    [`Add this:\n\n\`\`\`json\n{"servers": {"time": ${TIME}}}\n\`\`\``],
    ['model="x"\n[mcp_servers.time]\ncommand = "uvx"\nargs = ["mcp-server-time"]'],
    ['$ uvx \\\r\n  mcp-server-time # the default zone'],
    ['uvx `\n  mcp-server-time'],
    ['uvx \\   mcp-server-time'],
    ['`uvx mcp-server-time`'],
    ["Run it:\n```sh\n# It's quick\nuvx mcp-server-time\n```"],
    ['claude mcp add --scope user time -- uvx mcp-server-time'],
    ['codex mcp add time -- uvx mcp-server-time'],
    ['claude mcp add time uvx -- mcp-server-time'],
    [`claude mcp add-json -s user time '${TIME}'`],
  ])('%j is the server "time"', (text) => {
    expect(parseServers(text)).toMatchObject({
      items: [{ name: 'time', connection: { type: 'stdio', command: 'uvx', args: ['mcp-server-time'] } }],
      problems: [],
    });
  });

  test.each([
    ['npx -y @modelcontextprotocol/server-filesystem /dir', 'filesystem', { command: 'npx' }],
    ['A=1 B="x y" uvx wiki', 'wiki', { env: { A: '1', B: 'x y' }, args: ['wiki'] }],
    ['export A=1\nuvx wiki', 'wiki', { env: { A: '1' } }],
    ['docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server', 'github', { command: 'docker', env: {} }],
    [String.raw`"C:\My Tools\wiki.exe" C:\docs a\ b ""`, 'wiki', { args: [String.raw`C:\docs`, 'a b', ''] }],
    [`/bin/wiki "a|b \\"c\\"" ~/d "Bearer $T" ${URL}`, 'wiki', { args: ['a|b "c"', '${HOME}/d', 'Bearer ${T}', URL] }],
    [` ${URL}\n`, 'example', { type: 'auto', url: URL }],
    [
      'claude mcp add -e A=1 B=2 --env=C=3 n -- x -e D=4',
      'n',
      { env: { A: '1', B: '2', C: '3' }, args: ['-e', 'D=4'] },
    ],
    [`claude mcp add -t http n ${URL} -H "X-Key: k"`, 'n', { type: 'streamable-http', headers: { 'X-Key': 'k' } }],
    [
      `claude mcp add -t http --client-id id --client-secret --callback-port 8080 n ${URL}`,
      'n',
      { oauth: { clientId: 'id', clientSecret: '${input:client secret}' } },
    ],
  ])('%j is named %s', (text, name, connection) => {
    expect(parseServers(text).items).toMatchObject([{ name, connection }]);
  });

  test.each([
    ['cd x && node index.js', '"&&" needs a shell'],
    ['x | tee log', '"|" needs a shell'],
    ['x > log', '">" needs a shell'],
    ['x --key "$(cat key)"', '"$(" needs a shell'],
    ['x "open', 'no closing quote'],
    ['npm install x\nx --stdio', 'several commands'],
    ['claude mcp add x', 'a command or an address'],
    ['claude mcp add --odd x y', '--odd'],
    [' ', 'no command'],
    ['{\n"a": }', 'line 2'],
    ['x '.repeat(40_000), '65536 characters'],
  ])('is refused with the cause (%#)', (text, cause) => {
    expect(() => parseServers(text)).toThrow(cause);
  });

  test('keeps an example as it is written, and points it out', () => {
    expect(parseServers('KEY=<your key> x')).toMatchObject({
      items: [{ connection: { env: { KEY: '<your key>' } } }],
      notes: [expect.stringContaining('env.KEY')],
    });
  });

  test('gives the servers that can be read, and says what is left out', () => {
    expect(parseServers(`{"mcpServers": {"time": ${TIME}, "bad": {}}, "groups": [{"name": "g"}]}`)).toMatchObject({
      items: [{ name: 'time' }],
      problems: [expect.stringContaining('bad')],
      notes: [expect.stringContaining('Only the servers')],
    });
    expect(parseServers('wss://example.com').problems).toEqual([expect.stringContaining('wss://')]);
  });
});
