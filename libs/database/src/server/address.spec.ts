import { fileURLToPath } from 'node:url';
import { Environment } from '@toolway/environment';
import { parseAddress } from './address.ts';

const parse = (url, variables = {}) => parseAddress(url, 'DATABASE_URL', new Environment({}, variables));

test.each([
  ['postgres://ann:p%2F%3F%23%40%25@db.example/hub', 'ann@db.example:5432/hub', 'p/?#@%'],
  ['postgresql://ann:p@ss@db.example:6543/hub', 'ann@db.example:6543/hub', 'p@ss'],
  ['postgres://ann@[::1]/hub?password=p@ss', 'ann@[::1]:5432/hub', 'p@ss'],
  ['postgres://ann:pass@/hub?host=/run/postgresql', 'ann@/run/postgresql:5432/hub', 'pass'],
])('%s is shown without its password', (url, label, password) => {
  expect(parse(url)).toMatchObject({ label, config: { password } });
});

test.each([
  'mysql://ann:hunter2@db.example/hub',
  'host=db.example password=hunter2',
  'postgres://ann:hunter2@db.example:port/hub',
  'postgres://ann:12/hunter2@db.example/hub',
  'postgres://ann:12#hunter2@db.example/hub',
  'postgres://ann:12?hunter2@db.example/hub',
  'postgres://ann:12?hunter2=@db.example/hub',
  'postgres://ann:hunter2@db.example/hub?port=99999',
])('%s is refused without being repeated', (url) => {
  expect(() => parse(url)).toThrow(/^DATABASE_URL is not a PostgreSQL URL(?!.*hunter2)/);
});

test.each([
  ['sslmode=strict', 'sslmode must be one of'],
  ['sslmode=verify-ca', 'needs a CA file'],
  ['sslrootcert=/nonexistent/ca.crt', /Cannot read the database's CA file .*ca\.crt/],
])('%s is refused with its cause', (parameters, expected) => {
  expect(() => parse(`postgres://db.example/hub?${parameters}`)).toThrow(expected);
});

test('a CA file that holds no certificate is refused as such', () => {
  const variables = { TOOLWAY_DATABASE_CA_FILE: fileURLToPath(new URL('../backend.ts', import.meta.url)) };
  expect(() => parse('postgres://db.example/hub', variables)).toThrow(/backend\.ts holds no certificate in PEM form/);
});
