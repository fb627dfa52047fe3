import { Findings } from '../findings.ts';
import { causeOf, parseConfig } from '../parse-config.ts';
import { parseText } from './parse-text.ts';

const parse = (text: string) => parseConfig(text, { variables: {} });
const valueOf = (text: string) => parseText(text, new Findings()).root.value;

function errorOf(text: string): string | undefined {
  try {
    parse(text);
    return undefined;
  } catch (error) {
    return causeOf(error);
  }
}

test.each([
  ['[mcp_servers.a]\ncommand = "run"\n  args = ["x", {}]', 3, 16],
  ['mcp_servers:\r\n  a:\r\n    command: run\r\n    args: [x, {}]', 4, 15],
  ['"a": {"command": "run", "args": ["x", {}]}', 1, 39],
  ['# Use\n\n```json\n{"a": {"command": "run",\n  "args": ["x", {}]}}\n```', 5, 17],
])('a fault in %j has its true place', (text, line, column) => {
  expect(parse(text).findings).toMatchObject([{ line, column, text: expect.stringContaining('args[1] must be text') }]);
});

test.each([
  ['[mcp_servers.a]\ncommand = "secret', /^line 2, column \d+: this is not TOML: unterminated string/],
  ['[mcp_servers.a]\ncommand = secret', /^line 2, column 11: this is not TOML/],
  ['[mcp_servers.a]\ncommand = "C:\\secret"', /^line 2, column \d+: this text has a lone backslash/],
  ['[mcp_servers.a]\nurl = "secret"\nurl = "secret"', /^line 3, column 1: .* multiple times/],
  ['model = "secret"', /^line 1, column 1: servers are expected under "mcp_servers"/],
  ['[mcp_servers.a]', /servers are expected under "mcp_servers"/],
  ['mcp_servers:\n  a:\n    command: "secret', /^line 3, column \d+: .* closing quote/],
  ['mcp_servers:\n  a:\n    command: secret: secret', /^line 3, column 14: the indentation is wrong/],
  ['mcp_servers:\n\ta: secret', /^line 2, column 1: this is indented with a tab/],
  ['mcp_servers: *secret', /^line 1, column 14: this alias has no anchor/],
  ['mcp_servers: &secret\n  a: *secret', /^line 2, column 6: this alias .* stands inside its anchor/],
  ['mcp_servers:\n---\na: secret', /^line 2, column 1: a second document/],
  ['mcp_servers:\n', /servers are expected under "mcp_servers"/],
  ['\nmodel: secret', /^line 2, column 1: this is not JSON, and YAML is read only if/],
  ['{\nmcp_servers: {a: {command: secret}}\n}', /^line 2, column 1: this is not JSON;/],
  ['"mcpServers": {"a": {"command": "secret"}}\n}', /the file should end here/],
  ['```json\n{"a": {"command": "secret"}}', /^line 1, column 1: this Markdown block has no closing fence/],
  ['{"name": "secret", "repository": {"url": "https://example.com"}}', /an object with "mcpServers"/],
])('%j is refused, and no value is quoted', (text, cause) => {
  expect(errorOf(text)).toMatch(cause);
  expect(errorOf(text)).not.toContain('secret');
});

test('JSON that was cut short is never taken for anything else', () => {
  const text = '// mine\n{\n"mcp_servers": {\n"a": {"command": "run"},\n"b": {"command": "run"}\n}\n}';
  expect(errorOf(text)).toBeUndefined();
  for (let length = text.indexOf('{') + 1; length < text.length; length++) {
    expect(errorOf(text.slice(0, length))).toMatch(/^line \d+, column \d+: (?!.*(?:TOML|YAML))/);
  }
});

test('TOML has dotted keys, arrays of tables and dates', () => {
  const text = 'a.b = 1_000\n[[t]]\nx = 1979-05-27\n[t.sub]\ny = true\n[[t]]\nx = { p.q = [[1]] }';
  expect(valueOf(text)).toEqual({
    a: { b: 1000 },
    t: [{ x: '1979-05-27', sub: { y: true } }, { x: { p: { q: [[1]] } } }],
  });
});

test('YAML has aliases and merges', () => {
  const text =
    'base: &base\n  command: run\n  cwd: /a\nmcp_servers:\n  a: *base\n  b:\n    cwd: /b\n    <<: *base\n  c:';
  expect(valueOf(text).mcp_servers).toEqual({
    a: { command: 'run', cwd: '/a' },
    b: { command: 'run', cwd: '/b' },
    c: null,
  });
});

test('a fence in a text of TOML or YAML is no Markdown', () => {
  expect(parse('hint = """\n```\nurl = 1\n```\n"""\n[mcp_servers.a]\ncommand = "run"').dialect).toBe('codex');
  expect(parse('hint: |\n  ```\n  url: 1\n  ```\nmcp_servers:\n  a: {command: run}').dialect).toBe('hermes');
});

test('of a README, the first block with servers is read', () => {
  const block = (name: string) => `\`\`\`json\n{"mcpServers": {"${name}": {"command": "run"}}}\n\`\`\``;
  const { dialect, declarations, findings } = parse(`\`\`\`sh\nnpm install\n\`\`\`\n${block('a')}\nOr:\n${block('b')}`);
  expect(dialect).toBe('snippet');
  expect(declarations.servers.entries).toMatchObject([{ name: 'a' }]);
  expect(findings).toMatchObject([{ kind: 'note', line: 8 }]);
});

describe('limits', () => {
  test.each([300, 30_000])('nesting %i deep is refused', (depth) => {
    const nested = '['.repeat(depth) + ']'.repeat(depth);
    for (const text of [`a = ${nested}`, `a${'.a'.repeat(depth)} = 1`, `mcp_servers: ${nested}`]) {
      expect(errorOf(text)).toContain('nested more than 256 deep');
    }
  });

  test('aliases may not multiply the file', () => {
    const levels = Array.from({ length: 40 }, (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}]`);
    expect(errorOf(['l0: &l0 x', ...levels, 'mcp_servers:'].join('\n'))).toContain('aliases repeat too much');
  });

  test('a text past its size is refused', () => {
    expect(errorOf(`mcp_servers:\n${' '.repeat(2 ** 20)}`)).toContain('limit of 1 MiB for TOML and YAML');
    expect(errorOf(`{}${' '.repeat(16 * 2 ** 20)}`)).toContain('limit of 16 MiB');
  });
});
