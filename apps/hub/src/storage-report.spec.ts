import { Environment } from '@toolway/environment';
import { storageLines } from './storage-report.ts';

const SECRET_KEY = { TOOLWAY_SECRET_KEY: 'ab'.repeat(32) };
const IN_CONTAINER = { container: 'oci', TOOLWAY_DATA_DIR: '/' };
// The one folder that is sure to be a mount.
const ON_VOLUME = { container: 'oci', TOOLWAY_DATA_DIR: '/dev' };

const told = (variables, database) => storageLines(new Environment({}, variables), database).join(' ');

describe('on a database server', () => {
  test('a key that would go with the container is warned of, with both remedies', () => {
    expect(told(IN_CONTAINER, 'server')).toMatch(/^Warning: .*lost with this container.*TOOLWAY_SECRET_KEY.*volume/);
  });

  test('outside a container, the file that holds the key is named', () => {
    expect(told({ TOOLWAY_DATA_DIR: '/srv' }, 'server')).toMatch(/^The secret key is in \/srv\/secret\.key/);
  });

  test.each([[{ ...IN_CONTAINER, ...SECRET_KEY }], [SECRET_KEY], [ON_VOLUME]])('%j is safe', (variables) => {
    expect(told(variables, 'server')).toBe('');
  });
});

describe('on the embedded database', () => {
  test('a container with no volume is warned of, even with a key', () => {
    expect(told({ ...IN_CONTAINER, ...SECRET_KEY }, 'embedded')).toMatch(/^Warning: the database .*volume/);
  });

  test.each([[{}], [ON_VOLUME]])('%j is safe', (variables) => {
    expect(told(variables, 'embedded')).toBe('');
  });
});
