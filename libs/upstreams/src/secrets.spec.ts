import { remote, stdio } from '../../../test/support/upstreams.ts';
import { createMask } from './secrets.ts';

const SECRET = 'ntn_4f9a1c';
const withArgs = (...args) => stdio('server', args);
const withEnv = (env) => stdio('server', [], { env });

test.each([
  ['JSON in a variable', withEnv({ MCP_HEADERS: `{"Authorization": "Bearer ${SECRET}", "Version": "1"}` })],
  ['JSON in an argument', withArgs('--config', `{"region":"eu","apiKey":"${SECRET}"}`)],
  ['a variable with a scheme', withEnv({ AUTH_HEADER: `Bearer ${SECRET}` })],
  ['a connection string', withEnv({ DB: `Server=db;Password=${SECRET};Encrypt=true` })],
  ['an assignment in a flag', withArgs('run', `--env=API_KEY=${SECRET}`)],
  ['a header in a flag', withArgs(`--header=Authorization: Bearer ${SECRET}`)],
  ['an assignment in a command line', withArgs('-c', `cd /srv && API_KEY=${SECRET} server`)],
  ['a flag in a command line', withArgs('-c', `server --token ${SECRET} --verbose`)],
  ['a cookie', remote('auto', 'http://127.0.0.1/mcp', { cookie: `theme=dark; session_token=${SECRET}` })],
  ['an address with a token as its user', remote('auto', `http://${SECRET}@127.0.0.1/mcp`)],
])('a secret within %s is masked when it is quoted alone', (_, connection) => {
  expect(createMask(connection, {})(`rejected ${SECRET} in eu, true`)).toBe('rejected *** in eu, true');
});

test('the credentials of an address are masked as they are sent', () => {
  const mask = createMask(remote('auto', 'http://me:p%40ss@127.0.0.1/mcp'), {});
  expect(mask(`rejected Basic ${btoa('me:p@ss')}`)).toBe('rejected Basic ***');
});

test('the user of a database and the words of a command line are left readable', () => {
  const connection = withArgs('-c', 'server --auth --verbose --no-key postgres://reporting:hunter22@db/app');
  expect(createMask(connection, {})('reporting ran --verbose with hunter22')).toBe('reporting ran --verbose with ***');
});
