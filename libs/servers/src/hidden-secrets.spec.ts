import fc from 'fast-check';
import { argsBehind, behind, PARTLY, WHOLLY } from './hidden-secrets.ts';
import { withKeptSecrets } from './kept-secrets.ts';
import { serverFieldsSchema } from './server.schema.ts';

const withArgs = (args) => serverFieldsSchema.parse({ name: 's', connection: { type: 'stdio', command: 'npx', args } });

test.each([
  '-y @modelcontextprotocol/server-filesystem@2026.1.14 /home/me/projects C:\\Users\\me',
  'mcp-server-time==0.6.2 --local-timezone=Europe/Warsaw',
  'run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN_NAME=${TOKEN} ghcr.io/github/github-mcp-server',
  '--token ${TOKEN} --no-auth --headless https://example.com/mcp',
])('an admin is shown %s whole', (line) => {
  expect(argsBehind(PARTLY, line.split(' ')).join(' ')).toBe(line);
});

test.each([
  [['--password', 'hunter']],
  [['--api-key=hunter']],
  [['-e', 'ANYTHING=hunter']],
  [['--header', 'X-Custom: hunter']],
  [['postgresql://me:hunter@db/app']],
  [['--url=https://example.com/mcp?id=hunter']],
  [['--config', '{"apiKey":"hunter"}']],
  [['ghp_hunter0123456789abcdef']],
  [['${DATABASE:-hunter}']],
])('nobody is shown the secret in %j', (args) => {
  for (const veil of [PARTLY, WHOLLY]) expect(argsBehind(veil, args).join()).not.toContain('hunter');
});

test('masked arguments that are moved keep their own secrets', () => {
  const stored = withArgs(['--token', 'first', '--password', 'second']);
  const moved = withArgs(['--new', '--password', '********', '--token', '********']);
  expect(withKeptSecrets(moved, stored).connection.args).toEqual(['--new', '--password', 'second', '--token', 'first']);
  expect(() => withKeptSecrets(withArgs(['--other', '********']), stored)).toThrow('connection.args.1');
});

test('of two masked arguments that look the same, one that is left is not guessed at', () => {
  const stored = withArgs(['--header', 'Authorization: old', '--header', 'X-Team: new']);
  expect(() => withKeptSecrets(withArgs(['--header', '********']), stored)).toThrow('connection.args.1');
});

test('a command line that was pasted as the command shows no more than its first word', () => {
  const { connection } = serverFieldsSchema.parse({ name: 's', connection: { type: 'stdio', command: 'KEY=k npx a' } });
  expect(behind(WHOLLY, { connection, instances: [] }).connection.command).toBe('KEY=********');
});

test('any definition is valid behind either veil, and comes back whole from what an admin is shown', () => {
  const part = fc.constantFrom(
    '--token',
    '-e',
    'A=',
    'http://',
    'u:p@',
    'host',
    '/',
    '?k=',
    '#',
    ' ',
    '${A:-',
    '}',
    '********',
    'a1b2c3d4e5f6g7h8i9',
  );
  const text = fc
    .array(fc.oneof(part, fc.string({ maxLength: 3 })), { minLength: 1, maxLength: 6 })
    .map((parts) => parts.join(''));
  const values = fc.dictionary(fc.constantFrom('A', 'B'), text, { noNullPrototype: true });
  const connection = fc.oneof(
    fc.record({ type: fc.constant('stdio'), command: text, args: fc.array(text), env: values }),
    fc.record({ type: fc.constant('sse'), url: text.map((rest) => `https://${rest}`), headers: values }),
  );
  const property = fc.property(connection, (given) => {
    const { data: server } = serverFieldsSchema.safeParse({ name: 's', connection: given });
    fc.pre(server !== undefined);
    serverFieldsSchema.parse(behind(WHOLLY, server));
    expect(withKeptSecrets(serverFieldsSchema.parse(behind(PARTLY, server)), server)).toEqual(server);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
